"""Reads .NET assemblies, and names their methods as runtime_hooks/adapters/dotnet/ does in the page."""
