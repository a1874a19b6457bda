"""A scenario's keys as the labels of a sweep's axes."""

from simulator.report.figures.style import plain
from simulator.report.words.keys import key_in_words

_LONGEST_LABEL = 80  # a group's name is part of the label, and may be of any length


def in_words(key: str) -> str:
    return plain(key_in_words(key), _LONGEST_LABEL)
