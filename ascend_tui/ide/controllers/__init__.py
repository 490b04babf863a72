"""One class for each thing that the user does. None imports another: `ide/parts.py` hands them callbacks."""
