"""A compiled program while it runs: the child owns the control flow, and this process owns the memory."""
