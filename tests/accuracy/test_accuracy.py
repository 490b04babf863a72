import re

import pytest

from emulator.analysis.advice import advise
from emulator.timing import accuracy
from tests.accuracy.score import CASES, Result, Times, median_error, ranked_pairs, record, score, summary
from tests.support import ROOT

# Pairs of cases that differ by what one piece of advice asks for.
PUBLISHED_GAINS = [
    ("add_48core_double", "add_48core_bypass_spread", "l2-bypass"),
    ("bank_read_read", "bank_free", "bank-conflict"),
    ("read_ub_same_address", "read_ub_staggered", "same-address"),
    ("read_l1_narrow", "read_l1_wide", "small-copies"),
    ("read_l1_unaligned", "read_l1_wide", "unaligned-copies"),
    ("read_ub_unaligned", "read_ub_wide", "unaligned-copies"),
]


def test_the_model_meets_its_bars_and_users_are_told_its_real_error():
    """One test, so that the cases run once however the suite is spread over processes."""
    results, advice = [], {}
    for name in CASES:
        results.append(score(name, launch := record(name)))
        advice[name] = {each.code: each.gain for each in advise(launch)}
    published = {result.name: result.task.published for result in results}
    for slow, fast, code in PUBLISHED_GAINS:
        assert advice[slow][code] == pytest.approx(1 - published[fast] / published[slow], abs=0.1), code
        assert code not in advice[fast]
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
