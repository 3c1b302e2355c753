"""Every score and time in the docs. `python -m benchmarks --help` lists the commands."""
