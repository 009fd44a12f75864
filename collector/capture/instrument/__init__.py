"""Adds probes to a module as the page loads it."""
