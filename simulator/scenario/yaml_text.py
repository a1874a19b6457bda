"""YAML to plain data with the line of each key, within the stated limits, and back."""

import io
import math
import warnings
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, ScalarEvent
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from simulator import limits
from simulator.errors import InputError

KeyPath = tuple[str, ...]  # such as ("workers", "0", "cost"); an item of a list is named by its number

_NEVER_WRAP = 10_000  # a width that no line of a scenario reaches


def parse(text: str, where: str) -> tuple[Any, dict[KeyPath, int]]:
    """The data in a YAML text, and the line of each of its keys. Messages call the text `where`."""
    # Text pasted from a web page is often indented with no-break spaces.
    text = text.replace("\xa0", " ")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _data_and_lines(text, where)
    except MarkedYAMLError as error:
        raise InputError(_explain_syntax(error, text, where)) from error
    except InputError:
        raise
    # A value that the library cannot construct, such as the date 2026-13-45, may raise any of these.
    except (YAMLError, ValueError, TypeError, KeyError, IndexError, AssertionError) as error:
        raise InputError(f"{where}: not valid YAML: {error}. Put text in quotes.") from error


def plain(value: Any) -> Any:
    """A copy made of dicts, lists and scalars, in which nothing is shared."""
    if hasattr(value, "items"):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):  # a NumPy array or number
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else str(value)


def dump(data: Any) -> str:
    """The data as YAML, with its keys in their own order."""
    yaml = _safe_yaml()
    yaml.default_flow_style = False
    yaml.width = _NEVER_WRAP
    yaml.representer.sort_base_mapping_type_on_output = False
    # `add_representer` would change the class, and so the YAML that the rest of the user's program writes.
    yaml.representer.yaml_representers = yaml.representer.yaml_representers | {list: _represent_list}
    text = io.StringIO()
    yaml.dump(plain(data), text)
    return text.getvalue()


def _safe_yaml() -> YAML:
    """A reader and writer that knows only plain data, so that a scenario can never run code."""
    return YAML(typ="safe", pure=True)


def _represent_list(representer: Any, items: list[Any]) -> Any:
    """Numbers share a line, so that a matrix looks like one."""
    on_one_line = all(isinstance(item, int | float) for item in items)
    return representer.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=on_one_line)


def _data_and_lines(text: str, where: str) -> tuple[Any, dict[KeyPath, int]]:
    _check_size(text, where)
    yaml = _safe_yaml()
    root = yaml.compose(text)
    if root is None:
        return None, {}
    lines: dict[KeyPath, int] = {}
    _note_lines(root, (), lines, where)
    return plain(yaml.constructor.construct_document(root)), lines


def _explain_syntax(error: MarkedYAMLError, text: str, where: str) -> str:
    mark = error.problem_mark or error.context_mark
    lines = text.split("\n")
    has_tab = mark.line < len(lines) and "\t" in lines[mark.line]
    advice = "Use spaces, not tabs." if has_tab else "Check the indentation, quotes and brackets."
    return f"{where}, line {mark.line + 1}: not valid YAML: {error.problem}. {advice}"


def _note_lines(node: Node, path: KeyPath, lines: dict[KeyPath, int], where: str) -> None:
    """Add the line of every key below this node to `lines`, and refuse a key that is repeated."""
    if isinstance(node, MappingNode):
        children = [(str(key.value), key.start_mark, value) for key, value in node.value]
    elif isinstance(node, SequenceNode):
        children = [(str(index), item.start_mark, item) for index, item in enumerate(node.value)]
    else:
        return
    for name, mark, child in children:
        child_path = (*path, name)
        line = mark.line + 1
        if child_path in lines:
            problem = f"this key is repeated (first on line {lines[child_path]}). Keep one of them."
            raise InputError(f"{where}, line {line}: {'.'.join(child_path)}: {problem}")
        lines[child_path] = line
        _note_lines(child, child_path, lines, where)


@dataclass(frozen=True)
class _Size:
    """How large a value is once its aliases are expanded."""

    nodes: int
    levels: float  # of nesting


_SCALAR = _Size(nodes=1, levels=0)
_ENDLESS = _Size(nodes=1, levels=math.inf)


@dataclass
class _OpenCollection:
    """A mapping or a list that has begun and has not yet ended."""

    anchor: str | None
    nodes_before: int
    levels_inside: float = 0


def _check_size(text: str, where: str) -> None:
    """Measure the document as its aliases would expand, without expanding them.

    An alias repeats the value that an anchor names, so a few lines of aliases to aliases can stand for billions of
    nodes. Remembering each anchor's size lets one pass over the parser's events count them all.
    """
    nodes = 0
    anchor_sizes: dict[str | None, _Size] = {}
    open_collections: list[_OpenCollection] = []
    for event in _safe_yaml().parse(text):
        levels: float = 0  # of the value that this event completes
        if isinstance(event, ScalarEvent):
            anchor_sizes[event.anchor] = _SCALAR
            nodes += 1
        elif isinstance(event, AliasEvent):
            repeated = anchor_sizes.get(event.anchor, _SCALAR)
            nodes += repeated.nodes
            levels = repeated.levels
        elif isinstance(event, CollectionStartEvent):
            anchor_sizes[event.anchor] = _ENDLESS  # an alias to a collection from inside it never ends
            open_collections.append(_OpenCollection(event.anchor, nodes_before=nodes))
            nodes += 1
        elif isinstance(event, CollectionEndEvent):
            collection = open_collections.pop()
            levels = collection.levels_inside + 1
            anchor_sizes[collection.anchor] = _Size(nodes - collection.nodes_before, levels)

        if open_collections:
            parent = open_collections[-1]
            parent.levels_inside = max(parent.levels_inside, levels)
        limit = _exceeded_limit(_Size(nodes, len(open_collections) + levels))
        if limit is not None:
            place = f"{where}, line {event.start_mark.line + 1}"
            raise InputError(f"{place}: over the limit of {limit}, once aliases are expanded. Simplify it.")


def _exceeded_limit(size: _Size) -> str | None:
    if size.nodes > limits.SCENARIO_NODES:
        return f"{limits.SCENARIO_NODES:,} nodes"
    if size.levels > limits.SCENARIO_LEVELS:
        return f"{limits.SCENARIO_LEVELS} levels of nesting"
    return None
