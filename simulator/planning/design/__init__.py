"""Searching for the cheapest plan that buys effort and accurate answers."""
