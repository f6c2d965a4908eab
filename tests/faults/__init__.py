"""Faults thrown at real worker processes. `python -m tests.faults --help` lists the options."""
