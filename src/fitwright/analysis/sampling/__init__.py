"""Samples of a table, and how like the whole they are."""
