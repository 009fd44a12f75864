"""Finds the C# methods that were compiled ahead of time into a .NET runtime's module."""
