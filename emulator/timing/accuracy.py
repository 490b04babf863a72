"""How far the model is from the chip, as `make accuracy` measures it."""

CASES = 26
MEDIAN_ERROR_PERCENT = 6
NOTICE = (
    f"Cycles are estimates: the median error is about {MEDIAN_ERROR_PERCENT}% on the {CASES} published Atlas A2"
    " timings that the model is fitted to."
)
