"""`asc.adv`: the high-level calls."""
