"""Runs scripts in worker processes, and watches their files."""
