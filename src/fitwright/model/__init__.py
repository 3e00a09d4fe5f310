"""What every kind of model shares: the protocol, the file and the decisions."""
