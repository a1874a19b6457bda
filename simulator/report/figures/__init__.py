"""Figures. Each is a function of a Result and one Axes; the catalogue arranges them."""
