"""What the profiled page talks to. Nothing here reads a profile."""
