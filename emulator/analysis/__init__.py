"""Why a launch takes the time it does."""
