"""The rules that need the state of the machine, and so are checked while a kernel runs."""
