"""What a profile is. Imports nothing else from the collector."""
