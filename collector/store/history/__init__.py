"""The store as a history of runs: their summaries, the ones that stand out, and clearing out."""
