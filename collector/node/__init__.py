"""Records the Node processes that a command starts."""
