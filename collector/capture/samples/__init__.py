"""Samples of the app's JavaScript: reading them, naming them, and placing them among the exact calls."""
