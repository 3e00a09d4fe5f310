"""Cores, memory, time and worker processes."""
