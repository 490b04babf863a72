"""One file for each verb, with a `main(options)` that returns the exit status."""
