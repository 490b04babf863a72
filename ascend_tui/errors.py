"""Errors that are the user's to fix."""


class UsageError(Exception):
    """Bad usage or an unreadable file. Its text is the whole message, and the exit status is 2."""
