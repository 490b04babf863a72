"""Chips, memories, queues, flags, cores and launches."""
