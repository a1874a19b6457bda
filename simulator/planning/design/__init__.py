"""Searching for the cheapest plan that buys effort and accurate answers.

A plan is put together in steps, each in a file of its own:

    terms.py          what the requester asks for, and the prices that they face
    qualification.py  the tests by which applicants may be chosen
    workforces.py     the crowd that passes each test
    coverage.py       how many labels each task gets
    presets.py        the mechanisms that a real job could use
    setups.py         one choice of each of those, with an amount of gold
    miniatures.py     the small batch that is simulated in place of a large one
    costs.py          what a setup costs at given rates of pay
    plan.py           a setup with its pay
    pricing.py        the threshold, cap and bonus that buy effort for least
    trials.py         what a priced plan must withstand

Start at `advice.py`, which has `search.py` find the cheapest plan that passes, and gathers what the requester is told.
docs/explanation/plans.md explains the method.
"""
