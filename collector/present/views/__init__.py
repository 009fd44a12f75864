"""What the UI shows, worked out for the HTTP API and the HTML export alike."""
