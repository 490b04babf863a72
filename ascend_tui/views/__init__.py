"""Pure functions from a trace and a cursor to styled text."""
