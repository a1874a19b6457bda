"""Tables as people save them, read into the labels of a `Crowd`.

One call, `crowd.reading.read_crowd(files, options)`, takes these steps:

1. A file or a DataFrame becomes a `Table`, whose cells are all text and whose rows know their place in the file.
2. The table's column names show which platform wrote it, and so which columns hold the task, the worker and the answer.
3. Whatever its shape, the table becomes an `Export`, with one row for each answer.
4. The exports are put together. Blank, skipped and repeated answers are dropped, and tasks and workers are numbered.
5. Each answer is given a class, however it was spelled.
6. Features, gold and a model's answers are matched to the tasks, and the result is a `Crowd`.

Read the room in this order. The first three files tell the whole story, and the rest can wait until you need them.

    table.py              the Table that every step passes on, and how an error names a row
    crowd/reading.py      the Crowd, and the steps above
    crowd/export.py       steps 2 and 3, for one file
    options.py            what the user may say about the files
    reading.py            step 1, with text.py, delimited.py, workbook.py, header.py, records.py and frames.py
    crowd/documents.py    step 1 for nested JSON, with nested.py, paths.py, records_in_cells.py and file_per_task.py
    platforms/            step 2: plain.py, and then a file for each platform
    crowd/choosing.py     step 2: the rows and columns that the user leaves out
    crowd/question.py     step 2: which columns hold the answer
    crowd/roles.py        step 3, with task_ids.py, and with wide.py and keyed.py where a column is a worker or a task
    crowd/cleaning.py     step 4, with repeats.py and excluded.py
    classes.py            step 5, with canonical.py, and ticks.py for answers that list several options
    crowd/side_tables.py  step 6, with features.py and crowd/texts.py
    crowd/account.py      how a file was understood; the files named *_doubts.py look for signs of a misreading

`tasks.py` is the simulator's way in. It reads a scenario's table of tasks with steps 1 and 5 and `features.py`.

A wrong reading pays the wrong people. So where a file could be read in two ways, the code refuses it or warns, and
names the option that settles the matter. The thresholds behind its guesses are judgements, not measurements, and the
comment on each says what it balances.
"""
