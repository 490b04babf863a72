import re

import pytest

from emulator.timing import accuracy
from tests.accuracy.score import CASES, Result, Times, median_error, ranked_pairs, record, score, summary
from tests.support import ROOT


def test_the_model_meets_its_bars_and_users_are_told_its_real_error():
    """One test, so that the cases run once however the suite is spread over processes."""
    results = [score(name, record(name)) for name in CASES]
    assert [line for line, met in summary(results).items() if not met] == []

    errors = {result.name: 100 * result.task.error for result in results}
    measured = len(results), 100 * median_error(result.task for result in results), max(map(abs, errors.values()))
    assert measured == (
        accuracy.CASE_COUNT,
        pytest.approx(accuracy.MEDIAN_ERROR_PERCENT, abs=0.2),
        pytest.approx(accuracy.WORST_ERROR_PERCENT, abs=0.5),
    ), "bring emulator/timing/accuracy.py up to date"

    page = (ROOT / "docs" / "timing.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\w+) +\|[\d,. ]+\|[\d,. ]+\| +([-+][\d.]+)%", page, re.MULTILINE)
    documented = {name: float(error) for name, error in rows}
    assert documented == pytest.approx(errors, abs=0.5), "paste the output of `make accuracy` into docs/timing.md"


def test_only_pairs_of_one_script_that_differ_on_the_chip_are_ranked():
    times = {"bank_free": (5, 10), "bank_read_read": (4, 20), "bank_dst_aligned": (3, 10.5), "queue_tiny": (1, 99)}
    results = [Result(name, Times(*pair), {}) for name, pair in times.items()]
    assert ranked_pairs(results) == {
        ("bank_free", "bank_read_read"): False,
        ("bank_read_read", "bank_dst_aligned"): True,
    }
