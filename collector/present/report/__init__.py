"""A profile as text or JSON."""
