"""The fault run: see tools/fault-run --help."""
