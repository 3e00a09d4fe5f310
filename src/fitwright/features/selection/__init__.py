"""Which of the columns are worth keeping, from training rows alone."""
