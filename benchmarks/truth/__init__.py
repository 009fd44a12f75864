"""Pages that time their own phases, and the comparison of those times with a profile's."""
