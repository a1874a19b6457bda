"""The ledger: a CSV file with a row for each label that has been paid for, so that no label is paid twice.

Rows are only ever added. A mistake is corrected by more rows, which top a payment up or void it.

    rows.py      the file: its columns, its checksums, and reading it after a spreadsheet has saved it
    book.py      the open ledger, which records a run and its result folder both or neither
    folders.py   what result folders know of a ledger's runs
    matching.py  which of a crowd's labels the rows have paid for
    twice.py     reasons to think that labels which look new have been paid for after all, with spellings.py and
                 resemblance.py
    totals.py    the money by run and by worker
    voiding.py   cancelling a run that was never sent
"""
