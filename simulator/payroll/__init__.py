"""From a real crowd to money: scoring, the budget, the ledger, statements and upload files."""
