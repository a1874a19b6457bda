"""Fitting a scenario to a real crowd."""
