"""What each CSV table holds, for a reader who has the report and nothing else."""

_MEANINGS: dict[str, dict[str, str]] = {}


def meaning_of(command: str, stem: str) -> str:
    return _MEANINGS.get(command, {}).get(stem, "")
