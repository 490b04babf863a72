"""From source files to a program with probes."""
