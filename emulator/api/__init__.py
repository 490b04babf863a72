"""Ascend C's calls in no particular language: each checks its arguments and issues instructions."""
