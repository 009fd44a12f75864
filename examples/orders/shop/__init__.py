"""A small shop whose report is slower than it should be."""
