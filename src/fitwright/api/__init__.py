"""The public functions and classes, and the conveniences that point upward."""
