"""The benchmarks: see bench/run --help."""
