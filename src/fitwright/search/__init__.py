"""Schedule fits and blend them."""
