"""A cursor in a trace, with breakpoints and expressions."""
