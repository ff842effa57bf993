"""The formats of other tools, and of published benchmarks."""
