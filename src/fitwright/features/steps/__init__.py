"""Matrix steps, fitted inside each fold."""
