"""One module for each place that names come from."""
