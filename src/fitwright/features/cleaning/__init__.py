"""Fitted cleaning steps. `fw.clean` applies them to a table, and a model to its rows."""
