import numpy as np
import pytest

from emulator.api import adv
from emulator.api import vector as asc
from emulator.machine.guards.report import KernelStop

pytestmark = pytest.mark.parametrize("dtype", ["f2", "f4"])


def record_type(dtype):
    return np.dtype({"names": ["score", "index"], "formats": [dtype, "u4"], "offsets": [0, 4]})


def ranked(records):
    return sorted(records, key=lambda record: -record[0])


def random_records(rng, count):
    return list(zip(rng.integers(-9, 9, count).tolist(), rng.permutation(10_000)[:count].tolist(), strict=True))


def packed(bench, records, dtype):
    array = np.zeros(len(records), record_type(dtype))
    array[:] = records
    return bench.tensor(array.view(dtype))


def room(bench, count, dtype):
    return bench.empty(dtype, 8 * count // np.dtype(dtype).itemsize)


def merge(lists, suspends):
    """Takes the highest head each time."""
    lists, merged = [list(each) for each in lists], []
    while all(lists) if suspends else any(lists):
        merged.append(max((each for each in lists if each), key=lambda each: each[0][0]).pop(0))
    return merged, lists


def test_sort32_sorts_each_repeat_and_keeps_ties_in_order(bench, rng, dtype):
    records, dst = random_records(rng, 96), room(bench, 96, dtype)
    scores, indices = zip(*records, strict=True)
    asc.sort32(dst, bench.tensor(scores, dtype), bench.tensor(indices, "u4"), 3)
    expected = [record for start in (0, 32, 64) for record in ranked(records[start : start + 32])]
    assert bench.read(dst, record_type(dtype)).tolist() == expected


def test_concat_sort_and_extract(bench, rng, dtype):
    records, sorted_, work = random_records(rng, 160), room(bench, 160, dtype), room(bench, 160, dtype)
    scores, indices = zip(*records, strict=True)
    joined, values, order = bench.empty(dtype, 1), bench.empty(dtype, 160), bench.empty("u4", 160)
    adv.concat(joined, bench.tensor(scores, dtype), work, 10)
    asc.sort(sorted_, joined, bench.tensor(indices, "u4"), work, 5, is_full_sort=True)
    adv.extract(values, order, sorted_, 5)
    assert list(zip(bench.read(values).tolist(), bench.read(order).tolist(), strict=True)) == ranked(records)
    assert not bench.findings
    assert not any(bench.unwritten(values) + bench.unwritten(order))


@pytest.mark.parametrize("suspends", [False, True])
@pytest.mark.parametrize("lengths", [(5, 9), (7, 0, 3), (8, 3, 20, 11)])
@pytest.mark.parametrize("prepare", [ranked, list])
def test_mrg_sort(bench, rng, dtype, lengths, suspends, prepare):
    lists = [prepare(random_records(rng, length)) for length in lengths]
    dst, sources = room(bench, sum(lengths), dtype), [packed(bench, each, dtype) for each in lists]
    counts, bits = [*lengths, 0, 0][:4], 2 ** len(lengths) - 1
    asc.mrg_sort(dst, asc.MrgSortSrcList(dst.dtype, *sources), counts, [0] * 4, bits, 1, suspends)
    merged, left = merge(lists, suspends)
    assert bench.read(dst, record_type(dtype))[: len(merged)].tolist() == merged
    taken = [length - len(rest) for length, rest in zip(lengths, left, strict=True)]
    if suspends:
        assert list(map(int, asc.get_mrg_sort_result()))[: len(lengths)] == taken
    assert not bench.findings


def test_mrg_sort_repeats_over_lists_in_a_row(bench, rng, dtype):
    records = [record for _ in range(8) for record in ranked(random_records(rng, 4))]
    src, dst, step = packed(bench, records, dtype), room(bench, 32, dtype), 32 // np.dtype(dtype).itemsize
    lists = asc.MrgSortSrcList(dst.dtype, *(src[place * step :] for place in range(4)))
    asc.mrg_sort(dst, lists, asc.MrgSort4Info([4] * 4, repeat_times=2))
    assert bench.read(dst, record_type(dtype)).tolist() == ranked(records[:16]) + ranked(records[16:])
    asc.mrg_sort(dst, lists, asc.MrgSort4Info([4, 4, 4, 3], repeat_times=2))
    assert bench.codes == ["bad-parameter"]
    with pytest.raises(KernelStop, match="takes 3, 7 or 15"):
        asc.mrg_sort(dst, lists, asc.MrgSort4Info([4] * 4, valid_bit=4))


def test_unwritten_indices_of_padding_sink_with_their_scores(bench, dtype):
    scores, indices = bench.tensor([1, 2, *[-np.inf] * 30], dtype), bench.tensor([0, 1], "u4", room=32)
    records, values, order = room(bench, 32, dtype), bench.empty(dtype, 32), bench.empty("u4", 32)
    asc.sort32(records, scores, indices, 1)
    adv.extract(values, order, records, 1)
    assert bench.unwritten(order) == [False] * 2 + [True] * 30


def test_sort_lengths_count_float32_elements(bench, dtype):
    assert (int(asc.get_sort_len(32)), int(asc.get_sort_offset(5)), bench.codes) == (64, 10, ["not-portable"])
