"""Results as HTML, charts and terminal tables."""
