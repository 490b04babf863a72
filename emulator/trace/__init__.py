"""The recording of a run, and queries on it."""
