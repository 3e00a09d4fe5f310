"""The stages of a search, one to a file."""
