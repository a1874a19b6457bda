"""Tables to CSV and back. No written cell is a spreadsheet formula."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _texts(values: list[object]) -> list[str]:
    texts = [str(value).lower() if isinstance(value, bool) else str(value) for value in values]
    if not re.search(r"""[",;\t\r\n]|\0['=+\-@]""", "\0" + "\0".join(texts)):
        return texts
    # Semicolons and tabs are quoted too: some spreadsheets split on them.
    return ['"' + t.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', t) else t for t in map(_guarded, texts)]


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Columns listed in `table.attrs["money"]` keep two decimals; other floats keep 8 significant digits."""
    columns = []
    for name, column in table.items():
        # Each distinct value is formatted once; a missing one has the code −1.
        codes, distinct = pd.factorize(column)
        if column.dtype.kind == "f":
            form = "{:.2f}" if name in table.attrs.get("money", ()) else "{:.8g}"
            cells = list(map(form.format, (distinct + 0.0).tolist()))
        else:
            cells = _texts(distinct.tolist())
        columns.append(np.array([*cells, ""], dtype=object)[codes].tolist())
    head = [",".join(_texts(list(table.columns)))] if header else []
    return "\n".join([*head, *map(",".join, zip(*columns, strict=True)), ""])


def from_csv(path: Path, text_columns: list[str]) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=dict.fromkeys(text_columns, object), keep_default_na=False, na_values=[""])
    for name in text_columns:
        table[name] = table[name].map(_unguarded, na_action="ignore")
    return table
