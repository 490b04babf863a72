"""Source files without Textual: reading and saving, stored state, completion and definitions."""
