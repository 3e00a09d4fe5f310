"""Analyses of tables and models. Each returns a frozen result."""
