"""Fitting a scenario to a real crowd. Start at `imitation.py`."""
