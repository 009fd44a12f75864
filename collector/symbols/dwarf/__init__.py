"""Reads just the functions and line tables of DWARF 2 to 5.

A general reader builds every entry, which takes Python a minute on a large module. This one skips them.
"""
