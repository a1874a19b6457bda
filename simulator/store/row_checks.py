"""Whether tables that were read back have all their rows."""

from contextlib import suppress
from typing import Any

from simulator.errors import require
from simulator.store.result import Result


def check_rows(result: Result) -> None:
    recorded = result.summary.get("table_rows")
    for stem, wanted in (recorded or _fewest_rows(result.summary)).items():
        found = len(result.tables.get(stem, ()))
        require(found >= wanted, f"{stem}.csv is cut short, with {found:,} rows where the summary calls for {wanted:,}")
        require(found == wanted or not recorded, f"{stem}.csv has {found:,} rows, but {wanted:,} were written")


def _fewest_rows(summary: dict[str, Any]) -> dict[str, int]:
    """What a summary without `table_rows` implies. Such folders all have at least these five strategies."""
    strategies = 5
    with suppress(KeyError):
        match summary["command"]:
            case "sweep":
                return {"sweep": summary["cells"]}
            case "pay":
                counts = summary["counts"]
                return {"payments": counts["workers"], "references": counts["labels"], "answers": counts["tasks"]}
            case "run":
                profiles, rounds = len(summary["profiles"]), summary["settings"]["dynamics"]["rounds"]
                payoffs = profiles * len(summary["groups"]) * strategies
                return {"payoffs": payoffs, "rates": 2 * profiles, "history": rounds + 1 if rounds else 0}
            case "compare":
                presets, profiles = len(summary["presets"]), len(summary["settings"]["equilibrium"]["profiles"])
                return {"comparison": presets, "payoffs": presets * profiles * strategies}
            case "claims":
                return {"claims": sum(map(len, summary["claims"].values()))}
            case "basins":
                presets = summary["presets"].values()
                return {"basins": summary["starts"] * len(presets), "ends": sum(len(p["ends"]) for p in presets)}
            case "fit":
                return {"groups": len(summary["settings"]["workers"])}
            case "design":
                return {"designs": int(summary["winner"] is not None)}
    return {}
