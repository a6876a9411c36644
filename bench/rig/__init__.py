"""Throwaway homes, servers and schemas, for the benchmarks and the fault run."""
