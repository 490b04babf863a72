"""How far the model is from the chip, as `make accuracy` measures it. A test holds the first three figures."""

CASE_COUNT = 26
MEDIAN_ERROR_PERCENT = 3.1
WORST_ERROR_PERCENT = 13
# Of Huawei's samples that the model is not fitted to; docs/timing.md has the method.
UNFITTED_COUNT, UNFITTED_MEDIAN_PERCENT, UNFITTED_WORST_PERCENT = 20, 3.2, 48
NOTICE = (
    f"Cycles are estimates. On {CASE_COUNT} published Atlas A2 timings that the model is fitted to, the median error is"
    f" {MEDIAN_ERROR_PERCENT}% and the worst {WORST_ERROR_PERCENT}%; on {UNFITTED_COUNT} others,"
    f" {UNFITTED_MEDIAN_PERCENT}% and {UNFITTED_WORST_PERCENT}%."
)
