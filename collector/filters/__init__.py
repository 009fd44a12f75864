"""Which functions are recorded."""
