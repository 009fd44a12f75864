"""Reads just the functions and line tables of DWARF 2 to 5.

A general reader builds every entry, which is far too slow for a page load. This one skips them.
"""
