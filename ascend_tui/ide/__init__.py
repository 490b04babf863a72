"""The screens and controllers of the IDE."""
