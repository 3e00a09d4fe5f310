"""One encoder for each kind of column. None of them sees the target."""
