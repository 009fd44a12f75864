"""Makes profiles from files that were recorded elsewhere."""
