"""Compare, sweep, export and scaffold."""
