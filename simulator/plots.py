"""Each figure as a function of a Result and an optional matplotlib Axes. All return the Axes."""

from simulator.report.figures.answers import calibration
from simulator.report.figures.basins import basin_shares, coalitions, simplex, tipping
from simulator.report.figures.bonuses import bonus_ranges
from simulator.report.figures.claims import claim_evidence, claim_verdicts
from simulator.report.figures.compare import comparison, measure
from simulator.report.figures.design import designs
from simulator.report.figures.equilibria import equilibria, equilibrium_outcomes
from simulator.report.figures.estimates import confusion, error_rates
from simulator.report.figures.fit import accuracy, agreement
from simulator.report.figures.pay import worker_pay, worker_scores
from simulator.report.figures.run import cost_curve, gains, payoff_matrix, shares
from simulator.report.figures.sweep import sweep_map
from simulator.report.figures.thresholds import lead_curve, thresholds

__all__ = [
    "accuracy",
    "agreement",
    "basin_shares",
    "bonus_ranges",
    "calibration",
    "claim_evidence",
    "claim_verdicts",
    "coalitions",
    "comparison",
    "confusion",
    "cost_curve",
    "designs",
    "equilibria",
    "equilibrium_outcomes",
    "error_rates",
    "gains",
    "lead_curve",
    "measure",
    "payoff_matrix",
    "shares",
    "simplex",
    "sweep_map",
    "thresholds",
    "tipping",
    "worker_pay",
    "worker_scores",
]
