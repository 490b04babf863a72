"""How far the model is from the chip, as `make accuracy` measures it. A test holds these figures."""

CASE_COUNT = 26
MEDIAN_ERROR_PERCENT = 2.3
WORST_ERROR_PERCENT = 10
NOTICE = (
    f"Cycles are estimates. On the {CASE_COUNT} published Atlas A2 timings that the model is fitted to, the median"
    f" error is {MEDIAN_ERROR_PERCENT}% and the worst {WORST_ERROR_PERCENT}%; expect more elsewhere."
)
