"""A profile or a comparison as text, Markdown or JSON."""
