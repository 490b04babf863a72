"""Memories, queues, flags and cores."""
