"""Pictures of the real IDE. `python -m screenshots.make` renews them."""
