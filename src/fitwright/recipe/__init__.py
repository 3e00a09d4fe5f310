"""Every setting, with its default, rule and help text."""
