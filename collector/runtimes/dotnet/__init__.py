"""Reads a .NET runtime's wasm module."""
