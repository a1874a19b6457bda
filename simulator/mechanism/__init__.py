"""Estimate, train, compare and score: the same code for simulated and real labels."""
