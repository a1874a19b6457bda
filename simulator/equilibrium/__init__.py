"""Payoffs, verdicts, dynamics and closed-form limits."""
