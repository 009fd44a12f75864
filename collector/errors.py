"""Errors that are shown to the user as a message, never as a traceback."""


class CollectorError(Exception):
    """Something failed. The message names the cause and what to do."""


class UsageError(CollectorError):
    """An argument, option or setting is wrong."""
