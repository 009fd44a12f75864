"""Turns the messages of a page into a profile file."""
