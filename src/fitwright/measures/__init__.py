"""Metrics that users read, and objectives that learners minimise."""
