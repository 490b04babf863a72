"""One file per instruction family: the bytes it touches, and its arithmetic."""
