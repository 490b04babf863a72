"""The vector unit: which lanes each instruction touches, and its arithmetic."""
