"""What the collector knows about each language runtime."""
