"""Amounts of money in the currency that a user names."""


def in_currency(digits: str, currency: str | None) -> str:
    """A symbol goes before the digits, as in £1.20, and a name goes after them, as in 1.20 USD."""
    if currency is None:
        return digits
    name = currency.strip()
    return f"{digits} {name}" if name[-1].isalpha() or name.endswith(".") else f"{name}{digits}"
