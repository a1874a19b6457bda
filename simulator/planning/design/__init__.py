"""Searching for the cheapest plan that buys effort and accurate answers.

A plan is put together in steps, each in a file of its own:

    workforces.py  whom to hire
    coverage.py    how many labels each task gets
    presets.py     the mechanisms that a real job could use
    setups.py      one choice of each of those, with an amount of gold
    plan.py        a setup with its pay, and what that costs
    trials.py      the tests that a plan must pass

Start at `advice.py`, which has `search.py` find the cheapest plan that passes, and gathers what the requester is told.
"""
