"""The collector on the network."""
