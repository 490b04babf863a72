"""Help on a call, a finding's code or a term, for `ascend-tui doc` and the IDE."""
