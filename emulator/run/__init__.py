"""One run, from its launches to its finished trace."""
