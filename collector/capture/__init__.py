"""Gets a profile out of a page: what to record, the probes, and the messages that come back."""
