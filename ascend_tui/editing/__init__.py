"""What the editor knows of source files, without Textual: encodings, completion and definitions."""
