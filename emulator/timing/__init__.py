"""Estimates when each step of a launch runs."""
