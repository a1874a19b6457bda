"""Scenario files and users' tables, read and checked."""
