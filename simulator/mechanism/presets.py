"""Named mechanisms. docs/reference/mechanisms.md ("Presets") says how each differs from its source.

They are plain data, so that the command line can list them without loading NumPy.
"""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Preset:
    """The names of a mechanism's parts, and its number of gold tasks."""

    reference: str = "machine"
    score: str = "prior_scaled"
    orientation: str = "assume"
    if_uninformative: str = "contrarian"
    gold: int = 0


PRESET_KEYS = tuple(field.name for field in fields(Preset))

# These defaults are judgements, which balance the cost of gold against noise in pay. A spot check needs more gold,
# because a worker meets only the part of it that falls among their own tasks.
_GOLD = 40
_SPOT_CHECK_GOLD = 200

PRESETS = {
    # Liu and Chen's talk, read literally, and then with the two choices that bring it closer to its claims.
    "liu_chen_literal": Preset("machine", "agreement", if_uninformative="uncorrected"),
    "liu_chen": Preset("machine", "prior_scaled"),
    # These compare a worker with peers, and train no machine.
    "output_agreement": Preset("peer", "agreement"),
    "dg13": Preset("peer", "dasgupta_ghosh"),  # Dasgupta and Ghosh
    "rf15": Preset("peer", "log_peer_truth"),  # Radanovic and Faltings
    "safp16": Preset("peer", "correlated_agreement"),  # Shnayder, Agarwal, Frongillo and Parkes
    "ks16": Preset("peer", "mutual_information"),  # Kong and Schoenebeck
    "dmi": Preset("peer", "determinant"),  # Kong
    "ssr": Preset("peer", "surrogate"),  # Liu, Wang and Chen
    # These are the project's own, and all but `blend` and `graded` use gold.
    "spot_check": Preset("gold", "prior_scaled", gold=_SPOT_CHECK_GOLD),
    "blend": Preset("blend", "balanced", if_uninformative="uncorrected"),
    "graded": Preset("peer", "graded"),
    "anchored": Preset("machine", "prior_scaled", orientation="gold", if_uninformative="gold_machine", gold=_GOLD),
    "shared_gold": Preset("shared_gold", "prior_scaled", gold=_GOLD),
    "audited": Preset("audited", "prior_scaled", gold=_GOLD),
    "beyond_model": Preset("shared_gold", "beyond_model", gold=_GOLD),
    # These are other forms of the published mechanisms above.
    "liu_chen_surrogate": Preset("machine", "surrogate"),
    "ssr_one_bit": Preset("peer", "surrogate", orientation="triples"),
    "rf15_inclusive": Preset("peer", "log_local_share"),
    "rf15_quadratic": Preset("peer", "quadratic"),
    "ks16_pairs": Preset("peer", "pair_mutual_information"),
    "dmi_pairs": Preset("peer", "pair_determinant"),
}
