"""Profile files, and folders of them."""
