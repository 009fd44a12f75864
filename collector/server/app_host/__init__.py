"""Serves the user's app, from a folder or a dev server, with the shim injected."""
