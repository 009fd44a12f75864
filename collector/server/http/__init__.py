"""What all of the collector's servers share."""
