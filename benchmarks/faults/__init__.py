"""The fault run: `python -m benchmarks.faults [--short] [SCENARIO ...]`."""
