"""What each CSV table holds, for a reader who has the report and nothing else."""

_PAYOFFS = (
    "What one worker would get for each label by each strategy, while everyone else keeps to the profile. Utility is "
    "pay less cost, and gain is that utility less the utility of what the worker plays now."
)
_REAL_CONFUSION = "For the tasks of each true class, the estimated share of the crowd's labels that give each answer."

_MEANINGS = {
    "run": {
        "payoffs": _PAYOFFS,
        "history": "The share of workers who play each strategy in each round, with their pay and their accuracy.",
        "rates": "How often the crowd really errs under each profile, beside the requester's estimate of that.",
        "confusion": "For each true class, how often the crowd gives each answer, beside the requester's estimate.",
        "searched": "The best way to work that was found at each share of effort, with its gain over plain effort.",
    },
    "compare": {
        "comparison": "For each mechanism, the least bonus and pay that buy effort, and the verdict on each profile.",
        "payoffs": _PAYOFFS,
        "bonuses": "The range of bonuses at which each profile is shown to hold. A dash is no bound.",
    },
    "sweep": {
        "sweep": (
            "A row for each combination of the varied settings. The critical cost is the highest cost at which effort "
            "pays. An excess gain is the best switch's gain less the tolerance, so a profile holds where it is below 0."
        ),
    },
    "claims": {
        "claims": "The verdict on each claim, its evidence, and a setting that repairs it if one was found.",
        "evidence": "The measurements behind each claim's figure.",
    },
    "equilibria": {
        "equilibria": "Each way to divide the workers among strategies that holds, or that is too close to call.",
        "mixed": "The candidates for equilibria in which each worker picks a strategy at random, by these shares.",
        "thresholds": "At each bonus, every equilibrium: the share of workers who make the effort, and at what cost.",
        "lead": "How much more effort scores than the best free strategy, by the share of the others who make it.",
    },
    "basins": {
        "basins": "For each random start, the shares of the strategies at the beginning and at the end.",
        "ends": "The share of the starts that ended in each way, with its interval.",
        "tipping": "When some workers leave effort together: what they gain, and how strongly effort pulls them back.",
        "simplex": "The direction in which a crowd moves from each mix of three strategies, and where it ends.",
        "rest_points": "The mixes of those three strategies at which a crowd stops moving.",
    },
    "pay": {
        "payments": (
            "A row for each worker, with their score and their pay. A column that starts with “always” is what they "
            "would have scored by giving that answer every time."
        ),
        "references": "A row for each label, with the reference that it was compared with.",
        "answers": "Each task's answer. Use the column final, which is the known answer where there is one.",
        "queue": "The fifth of the tasks whose answers are least sure, for more labels or an expert.",
        "more": "The tasks that need another label, with the fewest further labels that could settle each.",
        "calibration": "On tasks with known answers, whether answers are right as often as their probabilities say.",
        "blocklist": "The workers who are shown to have under half the median skill. Skill is 0 for not looking.",
        "confusion": _REAL_CONFUSION,
        "audit": "The tasks for an expert to answer, each with the chance that it had of being drawn.",
    },
    "ledger": {
        "runs": "Each time that the ledger recorded payments, with their total.",
        "workers": "All that each worker has been paid, leaving out void runs.",
    },
    "fit": {
        "accuracy": "The forecast share of final answers that are right, by the number of labels on a task.",
        "groups": "The groups of alike workers that imitate the crowd.",
        "agreement": "How the real labels agree with each other, beside how the imitated ones do.",
        "confusion": _REAL_CONFUSION,
    },
    "design": {
        "designs": "The winning plan, and then the dearer plans that were considered.",
        "rejected": "The plans that were tried and turned down, each with the reason.",
    },
}


def meaning_of(command: str, stem: str) -> str:
    return _MEANINGS.get(command, {}).get(stem, "")
