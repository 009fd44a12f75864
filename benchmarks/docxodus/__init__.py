"""A published .NET 10 app that was compiled ahead of time and stripped: it turns Word documents into HTML."""
