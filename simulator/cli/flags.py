"""How a Python keyword is spelled as a flag. The package imports this at once, so it imports nothing heavy."""

import re
import shlex
from collections.abc import Mapping, Sequence

# Every other flag is its keyword with hyphens for underscores.
_RENAMED = {"overrides": "--set", "folder": "--out"}


def flag(keyword: str) -> str:
    return _RENAMED.get(keyword, "--" + keyword.replace("_", "-"))


def as_flag(keyword: str, value: object) -> str:
    """An option as a message names it, such as `--label "Which is safer"`."""
    if value is None:
        return flag(keyword)
    return " ".join(map(_quoted, _words(keyword, value)))


def command_line(command: str, arguments: Sequence[str], options: Mapping[str, object]) -> str:
    words = ["crowdeq", command, *arguments]
    for keyword, value in options.items():
        words += _words(keyword, value)
    return shlex.join(words)


def _words(keyword: str, value: object) -> list[str]:
    if value is None or value is False:
        return []
    if value is True:
        return [flag(keyword)]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for one in values for word in (flag(keyword), str(one))]


def _quoted(word: str) -> str:
    """Double quotes work in every shell, Windows included, unless the word holds something that they expand."""
    if re.fullmatch(r"[\w@%+=:,./…-]+", word):
        return word
    if re.search(r'["$`\\!]', word):
        return shlex.quote(word)
    return f'"{word}"'
