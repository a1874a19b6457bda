"""Whether tables that were read back have all their rows."""

from collections.abc import Mapping
from typing import Any

from simulator.errors import require
from simulator.store.result import Result

_STRATEGIES = 5  # every folder that lacks `table_rows` has at least this many


def check_rows(result: Result) -> None:
    recorded = result.summary.get("table_rows")
    expected_rows = recorded or _fewest_rows(result.summary)
    for stem, expected in expected_rows.items():
        rows = len(result.tables.get(stem, ()))
        require(
            rows >= expected, f"{stem}.csv is cut short, with {rows:,} rows where the summary calls for {expected:,}"
        )
        if recorded:
            require(rows == expected, f"{stem}.csv has {rows:,} rows, but {expected:,} were written")


def _fewest_rows(summary: Mapping[str, Any]) -> dict[str, int]:
    """The earliest folders do not record their tables' lengths, but their summaries imply a least length for each."""
    try:
        return _implied_rows(summary)
    except KeyError:
        return {}


def _implied_rows(summary: Mapping[str, Any]) -> dict[str, int]:
    match summary["command"]:
        case "sweep":
            return {"sweep": summary["cells"]}
        case "pay":
            counts = summary["counts"]
            return {"payments": counts["workers"], "references": counts["labels"], "answers": counts["tasks"]}
        case "run":
            profiles = len(summary["profiles"])
            rounds = summary["settings"]["dynamics"]["rounds"]
            return {
                "payoffs": profiles * len(summary["groups"]) * _STRATEGIES,
                "rates": 2 * profiles,
                "history": rounds + 1 if rounds else 0,
            }
        case "compare":
            presets = len(summary["presets"])
            profiles = len(summary["settings"]["equilibrium"]["profiles"])
            return {"comparison": presets, "payoffs": presets * profiles * _STRATEGIES}
        case "claims":
            return {"claims": sum(map(len, summary["claims"].values()))}
        case "basins":
            by_preset = summary["presets"].values()
            ends = sum(len(preset["ends"]) for preset in by_preset)
            return {"basins": summary["starts"] * len(by_preset), "ends": ends}
        case "fit":
            return {"groups": len(summary["settings"]["workers"])}
        case "design":
            return {"designs": 0 if summary["winner"] is None else 1}
    return {}
