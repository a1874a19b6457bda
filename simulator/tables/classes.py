"""Which classes a column of answers has, and which class each answer is.

There are three cases. If the user names the positive answers, there are two classes: those, and the rest. If all the
answers say yes or no, there are two classes too. Otherwise each different answer is a class.

Answers are compared by their keys. A key is an answer's canonical spelling or, for an answer that lists several
options, their canonical spellings joined by `_AND`.
"""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulator import limits
from simulator.arrays import Ints
from simulator.errors import require, suggest
from simulator.tables.canonical import NO_WORDS, YES_WORDS, canonical, commonest_spellings, is_among, is_yes_or_no
from simulator.tables.table import Table, folded, some
from simulator.tables.ticks import Separator, may_list, possible_list, separator_of, sure_list, ticked

_NEGATIVE = 0
_POSITIVE = 1
_NO_CLASS = -1
_YES_NO_CLASSES = dict.fromkeys(NO_WORDS, _NEGATIVE) | dict.fromkeys(YES_WORDS, _POSITIVE)
_AND = "\0"  # No text file holds this character.
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)")
_ABSTENTION = re.compile(
    r"#?n/?a|nan|null|nil|<na>|[-?.]+|skip(ped)?|pass|ignored?|abstain(ed)?|missing|blank|idk|unknown|unsure|unclear"
    r"|uncertain|undecided|not (sure|applicable)|no (answer|response|idea)|(i )?(can ?not|can.?t|do not|don.?t) \w+"
)

# A warning of a rare class should catch typos, and leave alone a real class that is merely uncommon.
_RARE_SHARE_OF_MEAN = 0.01  # In a large job, a class is rare below this share of the mean class's labels.
_HANDFUL = 3  # In a small job, a rare class has at most this many labels,
_RARE_SHARE_OF_MEDIAN = 0.1  # and at most this share of the median class's.
_FEW_CLASSES = 5  # With more classes than this, most of them seen once, the column is probably ids or free text.
_MOST_DOUBTS = 6  # A longer list of warnings would hide the others.
_LEAST_GOLD_KNOWN = 0.5  # Gold that mostly differs from the labels has other names for the classes, not other classes.
_TYPO_LIKENESS = 0.65  # By difflib's ratio, two words of three letters that share two are just above this.


@dataclass(frozen=True)
class Classes:
    """The classes of one question. Of two classes, the first is negative and the second is positive."""

    names: tuple[str, ...]  # spelled as in the input
    class_by_key: dict[str, int]
    positive_options: frozenset[str] = frozenset()  # An answer that lists one of these keys is positive.
    others_are_negative: bool = False  # whether an answer that no label gave is negative, and not an error
    has_lists: bool = False  # whether some positive answers list several options
    separator: Separator = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def read(self, table: Table, column: str, fix: str = "Spell it as one of those.") -> Ints:
        """The class of each cell in the column. A cell that is of no class is refused, with `fix` as the advice."""
        codes, distinct = pd.factorize(table.frame[column])
        class_of_distinct, _ = self._classify(distinct.tolist())
        class_of_cell: Ints = np.array(class_of_distinct, dtype=np.int64)[codes]
        if len(self.names) == 2:
            expected = f"neither '{self.names[_POSITIVE]}' nor '{self.names[_NEGATIVE]}'"
        else:
            expected = f"none of {some(self.names, 20)}"
        table.require_none(class_of_cell == _NO_CLASS, f"{{}} in '{column}' is {expected}", fix, column)
        return class_of_cell

    def unfamiliar_answer_warnings(self, table: Table, column: str) -> list[str]:
        """Warn of answers, such as gold's, that count as negative only because no label is like them."""
        if not self.others_are_negative:
            return []
        _, unfamiliar = self._classify(table.frame[column].unique().tolist())
        if not unfamiliar:
            return []
        return [
            f"{table.file}: these answers are not among the labels, and count as negative: {some(unfamiliar)}. If that "
            "is wrong, spell them as the labels are spelled."
        ]

    def doubtful_class_warnings(self, counts: Sequence[int], fix_for: Callable[[str], str]) -> list[str]:
        """Warn of classes that may be typos, abstentions or lists. `fix_for` gives the advice for a class's name."""
        if len(self.names) == 2:
            return list(self.warnings)
        median_count = float(np.median([count for count in counts if count]))
        if median_count == 1 and len(counts) > _FEW_CLASSES:
            return [
                f"Most of the {len(counts)} classes appear only once ({some(self.names)}). Check which column is read."
            ]
        # A row of totals brings several stray classes at once, and they must not vouch for one another.
        sizeable_counts = [count for count in counts if count > _HANDFUL]
        usual_count = float(np.median(sizeable_counts)) if len(sizeable_counts) > 1 else median_count
        warnings = []
        for name, count in zip(self.names, counts, strict=True):
            if doubt := _doubt_about(name, count, counts, usual_count):
                warnings.append(f"'{name}' {doubt}. {fix_for(name)}")
        if len(warnings) > _MOST_DOUBTS:
            shown = warnings[: _MOST_DOUBTS - 1]
            warnings = [*shown, f"{len(warnings) - len(shown)} more classes are as doubtful."]
        if key := possible_list(self.class_by_key):
            name = self.names[self.class_by_key[key]]
            warnings.append(
                f"'{name}' counts as a class of its own. If it is a list of several options, name the positive one."
            )
        return warnings

    def _classify(self, answers: list[str]) -> tuple[list[int], list[str]]:
        """The class of each of a column's distinct answers, and the answers with an option that no label has."""
        classes = [self.class_by_key.get(_key(answer, self.separator), _NO_CLASS) for answer in answers]
        if not self.positive_options or _NO_CLASS not in classes:
            return classes, []

        # Gold or a model may combine the options in new ways, use another separator, or just say yes and no.
        known_options = {option for key in self.class_by_key for option in key.split(_AND)}
        separator = separator_of([*answers, *known_options]) or self.separator
        reads_yes_and_no = self._can_read_yes_and_no(set(map(canonical, answers)))
        unfamiliar = []
        for position, answer in enumerate(answers):
            if classes[position] != _NO_CLASS:
                continue
            key = _key(answer, separator)
            if _lists_any(key, self.positive_options):
                classes[position] = _POSITIVE
            elif reads_yes_and_no and key in _YES_NO_CLASSES:
                classes[position] = _YES_NO_CLASSES[key]
            else:
                classes[position] = _NEGATIVE if self.others_are_negative else _NO_CLASS
                if any(option and option not in known_options for option in key.split(_AND)):
                    unfamiliar.append(answer)
        return classes, unfamiliar

    def _can_read_yes_and_no(self, keys: set[str]) -> bool:
        """Yes and 1 mean "positive", unless they are points of a scale or the labels use such words otherwise."""
        is_scale = any(_NUMBER.fullmatch(key) for key in keys if key not in _YES_NO_CLASSES)
        shared_words = keys & _YES_NO_CLASSES.keys() & self.class_by_key.keys()
        labels_disagree = any(self.class_by_key[word] != _YES_NO_CLASSES[word] for word in shared_words)
        no_is_positive = bool(self.positive_options & NO_WORDS)
        return not (is_scale or labels_disagree or no_is_positive)


def find_classes(
    table: Table, column: str, positive: Sequence[str], positive_setting: str, gold: Sequence[pd.Series] = ()
) -> Classes:
    """The classes of the answers in a column, with any that only `gold` knows.

    `positive_setting` is how the user names the `positive` answers, as messages should spell it.
    """
    if positive:
        return _positive_against_the_rest(table.file, table.frame[column], positive, positive_setting)
    spellings = commonest_spellings(table.frame[column])
    if is_yes_or_no(spellings):
        return _yes_and_no(spellings)
    if sorted(spellings.values()) == ["0,000", "1,000"]:  # Beside such a zero, the comma is a decimal one.
        return Classes(("0,000", "1,000"), _YES_NO_CLASSES | {canonical("1,000"): _POSITIVE})
    if spellings.keys() == {"left", "right"}:  # Every comparison of two things is answered so.
        return Classes((spellings["right"], spellings["left"]), {"right": _NEGATIVE, "left": _POSITIVE})
    if list_answer := sure_list(spellings):
        table.require_none(
            is_among(table.frame[column], [list_answer]),
            "{} is a list of several options",
            f"Name the option to pay for with {positive_setting}; an answer that lists it then counts as positive. "
            "If it is the name of one class, respell it without the separator.",
            column,
        )
    spellings |= _classes_only_in_gold(spellings, gold)
    return _class_per_answer(table.file, spellings, positive_setting)


def classes_on_scale(cells: pd.Series, scale: Sequence[str]) -> Classes | None:
    """The steps of a scale that the user declared, if every answer is one of them and they are not just yes and no."""
    spellings = commonest_spellings(cells)
    keys = [canonical(step) for step in scale]
    if not spellings.keys() <= set(keys) or is_yes_or_no(keys):
        return None
    names = tuple(spellings.get(key, step) for key, step in zip(keys, scale, strict=True))
    return Classes(names, {key: number for number, key in enumerate(keys)})


def _yes_and_no(spellings: dict[str, str]) -> Classes:
    """Every way to say yes or no is known, since gold may say true and false where the labels say 1 and 0."""
    yes_names = [name for key, name in spellings.items() if key in YES_WORDS]
    no_names = [name for key, name in spellings.items() if key in NO_WORDS]
    negative_name = no_names[0] if no_names else f"not {yes_names[0]}"
    positive_name = yes_names[0] if yes_names else f"not {no_names[0]}"
    return Classes((negative_name, positive_name), _YES_NO_CLASSES)


def _class_per_answer(file: str, spellings: dict[str, str], positive_setting: str) -> Classes:
    shown = some(spellings.values())
    require(
        len(spellings) > 1,
        f"{file}: every answer is '{shown}', so there is only one class. If a blank stands for the other, fill it in.",
    )
    require(
        len(spellings) > 2,
        f"{file}: the answers are {shown}, which is not a usual pair. Name the positive one with {positive_setting}.",
    )
    require(
        len(spellings) <= limits.CLASSES,
        f"{file} has {len(spellings):,} different answers ({shown}), over the limit of {limits.CLASSES} classes. "
        f"Check which column is read, or name the positive answers with {positive_setting}.",
    )
    keys = sorted(spellings, key=_numbers_then_words)
    names = tuple(spellings[key] for key in keys)
    return Classes(names, {key: number for number, key in enumerate(keys)})


def _numbers_then_words(key: str) -> tuple[float, str]:
    size = float(key.replace(",", ".")) if _NUMBER.fullmatch(key) else np.inf
    return size, key


def _classes_only_in_gold(spellings: dict[str, str], gold: Sequence[pd.Series]) -> dict[str, str]:
    """The spellings of gold's answers that look like real classes, although no worker reported them."""
    if not gold:
        return {}
    truths = pd.concat(gold)
    if not len(truths) or is_among(truths, spellings).mean() < _LEAST_GOLD_KNOWN:
        return {}
    labels_have_numbers = any(_NUMBER.fullmatch(key) for key in spellings)
    labels_have_words = not all(_NUMBER.fullmatch(key) for key in spellings)

    def is_new_class(key: str) -> bool:
        if key in spellings or _ABSTENTION.fullmatch(key) or may_list(key, spellings):
            return False
        if _NUMBER.fullmatch(key):
            return labels_have_numbers
        return labels_have_words and not difflib.get_close_matches(key, spellings, cutoff=_TYPO_LIKENESS)

    return {key: name for key, name in commonest_spellings(truths).items() if is_new_class(key)}


def _positive_against_the_rest(file: str, cells: pd.Series, positive: Sequence[str], positive_setting: str) -> Classes:
    """Two classes, where an answer is positive if it is one of the named answers or lists one of them."""
    separator = separator_of(cells.unique().tolist(), positive)
    spellings = commonest_spellings(cells, lambda answer: _key(answer, separator))
    option_names = _option_names(spellings, separator)

    # A named answer that holds the separator may be a list, or one option of that name, so it has both keys.
    keys_of_named = {answer: {_key(answer, separator), folded(answer)} for answer in positive}
    positive_options = frozenset().union(*keys_of_named.values())
    synonyms = YES_WORDS if positive_options <= YES_WORDS else frozenset()  # To name yes is to name true and 1 too.
    positive_keys = positive_options | synonyms

    # A typo must not make every label negative. But labels that all say one thing may simply have no positives.
    if len(spellings) > 1 and synonyms.isdisjoint(option_names):
        for answer, keys in keys_of_named.items():
            require(
                any(_lists_any(key, keys) for key in spellings),
                f"{file}: no answer is '{answer}' ({positive_setting}). {suggest(answer, option_names.values())}",
            )

    class_by_key = dict.fromkeys(positive_keys, _POSITIVE)
    exact_positives = []
    positive_lists = []
    negatives = []
    for key, name in spellings.items():
        if key in positive_keys:
            exact_positives.append(name)
        elif _lists_any(key, positive_options):
            class_by_key[key] = _POSITIVE
            positive_lists.append(name)
        else:
            class_by_key[key] = _NEGATIVE
            negatives.append(name)

    is_yes_against_no = bool(synonyms) and all(canonical(name) in NO_WORDS for name in negatives)
    if is_yes_against_no:
        class_by_key = dict.fromkeys(NO_WORDS, _NEGATIVE) | class_by_key

    named = dict.fromkeys(option_names.get(_key(answer, separator), answer) for answer in positive)
    positive_name = exact_positives[0] if exact_positives and len(named) == 1 else " or ".join(named)
    negative_name = negatives[0] if len(negatives) == 1 and not positive_lists else f"not {positive_name}"
    warnings = () if separator else _hidden_list_warnings(negatives, positive_options, positive_name, positive_setting)
    return Classes(
        names=(negative_name, positive_name),
        class_by_key=class_by_key,
        positive_options=positive_options,
        others_are_negative=bool(positive_lists) or (len(negatives) > 1 and not is_yes_against_no),
        has_lists=bool(positive_lists),
        separator=separator,
        notes=_notes_on_sides(positive_lists, negatives),
        warnings=warnings,
    )


def _option_names(spellings: dict[str, str], separator: Separator) -> dict[str, str]:
    """From key to spelling, for each answer and for each option that an answer lists."""
    names = {}
    for key, answer in spellings.items():
        for option in ticked(answer, separator):
            names[canonical(option)] = option
        names[key] = answer
    return names


def _notes_on_sides(positive_lists: list[str], negatives: list[str]) -> tuple[str, ...]:
    notes = []
    if positive_lists:
        notes.append(f"These answers list a positive one, and count as positive: {some(positive_lists)}.")
    if len(negatives) > 1:
        notes.append(f"These answers count as negative: {some(negatives)}.")
    return tuple(notes)


def _hidden_list_warnings(
    negatives: list[str], positive_options: frozenset[str], positive_name: str, positive_setting: str
) -> tuple[str, ...]:
    """Where no separator was found, warn of negative answers that some separator would make positive."""
    doubtful = [answer for answer in negatives if len(ticked(answer)) == 1 and may_list(answer, positive_options)]
    if not doubtful:
        return ()
    return (
        f"These are read as single answers, and count as negative: {some(doubtful)}. If one is a list that holds "
        f"'{positive_name}', name it with {positive_setting} too.",
    )


def _doubt_about(name: str, count: int, counts: Sequence[int], usual_count: float) -> str | None:
    """Why a class with `count` labels may be no real class, as the rest of a sentence that starts with its name."""
    share = f"{count:,} of {sum(counts):,} labels"
    if _ABSTENTION.fullmatch(canonical(name)):
        return f"reads like no answer, but counts as a class ({share})"
    if not count:
        return "is a class that no label gives"
    rare_in_large_job = count < _RARE_SHARE_OF_MEAN * sum(counts) / len(counts)
    rare_in_small_job = count <= _HANDFUL and count <= _RARE_SHARE_OF_MEDIAN * usual_count
    if rare_in_large_job or rare_in_small_job:
        return f"is a very rare class ({share})"
    return None


def _key(answer: str, separator: Separator) -> str:
    return _AND.join(map(canonical, ticked(answer, separator)))


def _lists_any(key: str, options: Iterable[str]) -> bool:
    """Whether an answer's key lists any of the options. One with the separator in its name is a run of parts."""
    return any(f"{_AND}{option}{_AND}" in f"{_AND}{key}{_AND}" for option in options)
