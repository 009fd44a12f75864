"""What every layer may use: units, the built browser code, and safe writes."""
