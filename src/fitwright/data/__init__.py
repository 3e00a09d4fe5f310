"""Tables in and out, and the kinds of their columns."""
