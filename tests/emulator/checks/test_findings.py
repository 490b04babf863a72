"""Each kernel has one bug, on the line that is marked. With its `# fix:` comments put in, it is clean."""

import re

import pytest

from emulator.checks.conflicts import conflicts
from tests.support import assert_clean, line_of, run_body, serious

QUEUE = """
pipe = asc.TPipe()
q = asc.TQue(TPosition.VECIN, 1)
pipe.init_buffer(q, 2, 256)
"""
MIXED = "kernel_type=config.KernelType.MIX_AIC_1_2"
CUBE = "kernel_type=config.KernelType.AIC_ONLY"
FLUSH = "asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE, z_gm)"

# By name: the kernel, the cores, and the options of asc.jit.
CASES = {
    "a producer does not wait for its consumer": ("""
asc.duplicate(a, 1.0, 8)
fence()
for i in range(2):
    if core == 0:
        asc.data_copy(z_gm, a, 8)
    asc.cross_core_set_flag(1, 0, PipeID.PIPE_MTE3)
    if core == 1:
        asc.cross_core_wait_flag(1, 0, PipeID.PIPE_S)
        asc.data_copy(b, z_gm, 8)  # cross-core-race
        fence()
    # fix: asc.sync_all()
if core == 0:
    for i in range(2):
        asc.cross_core_wait_flag(1, 0, PipeID.PIPE_S)
""", 2, ""),
    "only enque is given positions": (QUEUE + """
t, positions = q.alloc_tensor(asc.float32), ()
# fix: positions = TPosition.VECOUT, TPosition.GM
q.enque(t, TPosition.VECOUT, TPosition.GM)
t = q.deque(asc.float32, *positions)  # deadlock
q.free_tensor(t)
""", 1, ""),
    "arbitrary padding reaches a result": ("""
pad = asc.DataCopyPadExtParams(asc.float32, False, 0, 3, 0.0)
# fix: pad = asc.DataCopyPadExtParams(asc.float32, True, 0, 3, 0.0)
asc.data_copy_pad(a, x_gm, asc.DataCopyExtParams(1, 20), pad)
fence()
asc.data_copy(z_gm, a, 8)  # uninitialized
""", 1, ""),
    "good data is overwritten from unwritten data in a later pass": ("""
asc.duplicate(a, 1.0, 8)
# fix: asc.duplicate(b, 1.0, 8)
for i in range(3):
    if i == 2:
        asc.adds(a, b, 1.0, 8)  # uninitialized
    fence()
    asc.data_copy(z_gm, a, 8)
    fence()
""", 1, ""),
    "a gather's offsets are half written": ("""
asc.duplicate(a, 1.0, 64)
table = b[64:].reinterpret_cast(asc.uint32)
asc.duplicate(table, 0, 32)
# fix: asc.duplicate(table, 0, 64)
asc.gather(b, a, table, 0, 64)  # uninitialized
fence()
asc.data_copy(z_gm, b, 64)
""", 1, ""),
    "brcb works in place": ("""
asc.duplicate(a, 1.0, 64)
target = a
# fix: target = b
asc.brcb(target, a, 1, asc.BrcbRepeatParams(1, 8))  # overlap
""", 1, ""),
    "a copy within UB lands on its source": ("""
shift = 8
# fix: shift = 64
asc.data_copy(a[shift:], a, 64)  # overlap
""", 1, ""),
    "a cast widens in place within one repeat": ("""
narrow = a.reinterpret_cast(asc.half)
# fix: narrow = narrow[64:]
asc.cast(a, narrow, asc.RoundMode.CAST_NONE, 64)  # overlap
""", 1, ""),
    "sums land on rows that are yet to be read": ("""
target = a[64:]
# fix: target = a
asc.whole_reduce_sum(target, a, 64, 4, 1, 1, 8)  # overlap
""", 1, ""),
    "only reduce_sum splits its repeats": ("""
rows = asc.LocalTensor(asc.float32, TPosition.VECIN, 0, 300 * 64)
work = asc.LocalTensor(asc.float32, TPosition.VECIN, 0x22000, 512)
asc.reduce_sum(a, rows, work, 64, 300, 8)
repeats = 300
# fix: repeats = 255
asc.whole_reduce_sum(work, rows, 64, repeats, 1, 1, 8)  # bad-parameter
""", 1, ""),
    "a scalar does not fit its element": ("""
t = a.reinterpret_cast(asc.int16)
# fix: t = a.reinterpret_cast(asc.int32)
t.set_value(0, core + 40000)  # integer-overflow
""", 1, ""),
    "fractal columns are too close": ("""
l1, stride = asc.LocalTensor(asc.float32, TPosition.A1, 0, 1024), 16
# fix: stride = 32
asc.data_copy(l1, x_gm, asc.Nd2NzParams(1, 32, 32, 0, 32, stride, 1, 0))  # bad-parameter
""", 1, CUBE),
    "the top of L1 is reserved": ("""
pipe, size = asc.TPipe(), 512 * 1024
# fix: size -= 128
pipe.init_buffer(asc.TBuf(TPosition.A1), size)  # capacity
""", 1, CUBE),
    "a flag that the TPipe has set": ("""
pipe, event_id = asc.TPipe(), 0
# fix: event_id = pipe.fetch_event_id(HardEvent.M_MTE1)
asc.set_flag(HardEvent.M_MTE1, event_id)  # unmatched-flag
asc.wait_flag(HardEvent.M_MTE1, event_id)
""", 1, CUBE),
    "nothing holds the cube core back": ("""
for i in range(20):
    if asc.ascend_is_aic():
        asc.cross_core_set_flag(1, 2, PipeID.PIPE_FIX)  # unmatched-flag
        # fix: asc.cross_core_wait_flag(2, 2, PipeID.PIPE_S)
    else:
        asc.cross_core_wait_flag(1, 2, PipeID.PIPE_S)
        # fix: asc.cross_core_set_flag(2, 2, PipeID.PIPE_MTE3)
""", 1, MIXED),
    "an offset is garbage": ("""
offset = 1 << 70
# fix: offset = 0
asc.data_copy(a, x_gm[offset:], 8)  # out-of-bounds
""", 1, ""),
    "a load overwrites what a vector op still reads": ("""
asc.data_copy(a, x_gm, 64)
flag(HardEvent.MTE2_V)
asc.adds(b, a, 1.0, 64)
# fix: flag(HardEvent.V_MTE2)
asc.data_copy(a, x_gm[64:], 64)  # race
""", 1, ""),
    "the flag is set before the work": ("""
asc.set_flag(HardEvent.MTE2_V, 0)
asc.data_copy(a, x_gm, 64)
asc.wait_flag(HardEvent.MTE2_V, 0)
# fix: flag(HardEvent.MTE2_V)
asc.adds(b, a, 1.0, 64)  # race
""", 1, ""),
    "a store is read back through GM": ("""
asc.duplicate(a, 1.0, 64)
flag(HardEvent.V_MTE3)
asc.data_copy(z_gm, a, 64)
# fix: flag(HardEvent.MTE3_MTE2)
asc.data_copy(b, z_gm, 64)  # race
""", 1, ""),
    "two loads overlap": ("""
asc.data_copy(a, x_gm, 64)
# fix: asc.pipe_barrier(PipeID.PIPE_MTE2)
asc.data_copy(a[56:], x_gm, 64)  # race
""", 1, ""),
    "vector after vector without auto-sync": ("""
asc.duplicate(a, 1.0, 64)
# fix: asc.pipe_barrier(PipeID.PIPE_V)
asc.adds(b, a, 1.0, 64)  # race
""", 1, "auto_sync=False"),
    "a VECIN tensor goes straight out": (QUEUE + """
t = q.alloc_tensor(asc.float32)
asc.data_copy(t, x_gm, 64)
q.enque(t)
t = q.deque(asc.float32)
# fix: flag(HardEvent.MTE2_MTE3)
asc.data_copy(z_gm, t, 64)  # race
q.free_tensor(t)
""", 1, ""),
    "a scalar store is still in the cache": (f"""
z_gm.set_value(0, 1.0)
# fix: {FLUSH}
asc.data_copy(a, z_gm, 8)  # race
""", 1, ""),
    "a scalar load hits a stale line": (f"""
before = z_gm.get_value(0)
asc.sync_all()
if core == 0:
    asc.duplicate(a, 1.0, 8)
    flag(HardEvent.V_MTE3)
    asc.data_copy(z_gm, a, 8)
asc.sync_all()
if core == 1:
    # fix: {FLUSH}
    after = z_gm.get_value(0)  # cross-core-race
""", 2, ""),
    "scalar stores share a cache line": ("""
at = core
# fix: at = core * 16
z_gm.set_value(at, 1.0)  # cross-core-race
""", 4, ""),
    "partial sums are read too early": ("""
asc.data_copy(a, x_gm[core * 8 :], 8)
flag(HardEvent.MTE2_MTE3)
asc.data_copy(z_gm[core * 8 :], a, 8)
# fix: asc.sync_all()
if core == 3:
    asc.data_copy(b, z_gm, 24)  # cross-core-race
""", 4, ""),
    "cores add into one place": ("""
asc.data_copy(a, x_gm[core * 8 :], 8)
flag(HardEvent.MTE2_MTE3)
# fix: asc.set_atomic_add(asc.float32)
asc.data_copy(z_gm, a, 8)  # cross-core-race
asc.set_atomic_none()
""", 4, ""),
    "the cross-core flag follows the wrong pipe": ("""
if core == 0:
    asc.duplicate(a, 1.0, 8)
    flag(HardEvent.V_MTE3)
    asc.data_copy(z_gm, a, 8)
# fix: flag(HardEvent.MTE3_V)
asc.cross_core_set_flag(1, 1, PipeID.PIPE_V)
asc.cross_core_wait_flag(1, 1, PipeID.PIPE_V)
if core == 1:
    asc.data_copy(b, z_gm, 8)  # cross-core-race
""", 2, ""),
    "one core skips the barrier": ("""
last = 3
# fix: last = 4
if core < last:
    asc.sync_all()  # deadlock
""", 4, ""),
    "the cube waits for both vector cores": ("""
setters = 1
# fix: setters = 2
if asc.ascend_is_aic():
    asc.cross_core_wait_flag(2, 2, PipeID.PIPE_S)  # deadlock
elif asc.get_sub_block_idx() < setters:
    asc.cross_core_set_flag(2, 2, PipeID.PIPE_MTE3)
""", 2, MIXED),
    "a cross-core flag is left set": ("""
if asc.ascend_is_aic():
    asc.cross_core_set_flag(2, 2, PipeID.PIPE_FIX)  # unmatched-flag
# fix: else: asc.cross_core_wait_flag(2, 2, PipeID.PIPE_S)
""", 1, MIXED),
    "a flag is set twice": ("""
asc.set_flag(HardEvent.V_MTE2, 1)
# fix: asc.wait_flag(HardEvent.V_MTE2, 1)
asc.set_flag(HardEvent.V_MTE2, 1)  # unmatched-flag
asc.wait_flag(HardEvent.V_MTE2, 1)
""", 1, ""),
    "a deque comes first": (QUEUE + """
t = q.alloc_tensor(asc.float32)
# fix: q.enque(t)
t = q.deque(asc.float32)  # queue-misuse
q.free_tensor(t)
""", 1, ""),
    "a tensor is freed twice": (QUEUE + """
t = q.alloc_tensor(asc.float32)
q.free_tensor(t)
# fix: t = q.alloc_tensor(asc.float32)
q.free_tensor(t)  # queue-misuse
""", 1, ""),
    "a tensor leaks": (QUEUE + """
t = q.alloc_tensor(asc.float32)  # queue-misuse
# fix: q.free_tensor(t)
""", 1, ""),
    "a queue has no buffers": ("""
pipe = asc.TPipe()
q = asc.TQue(TPosition.VECIN, 1)
# fix: pipe.init_buffer(q, 1, 32)
t = q.alloc_tensor(asc.float32)  # queue-misuse
q.free_tensor(t)
""", 1, ""),
    "nine buffers share an event": ("""
pipe = asc.TPipe()
q = asc.TQue(TPosition.VECIN, 1)
pipe.init_buffer(q, 9, 32)
for i in range(9):
    t = q.alloc_tensor(asc.float32)
    q.free_tensor(t)  # capacity
    # fix: q.free_all_event()
""", 1, ""),
    "the count and the length are swapped": ("""
pipe = asc.TPipe()
q = asc.TQue(TPosition.VECIN, 1)
sizes = 128, 2
# fix: sizes = 2, 128
pipe.init_buffer(q, sizes[0], sizes[1])  # capacity
""", 1, ""),
    "a pool is too small": ("""
pipe, pool, buf = asc.TPipe(), asc.TBufPool(TPosition.VECCALC, 4), asc.TBuf(TPosition.VECCALC)
pipe.init_buf_pool(pool, 1024)
# fix: pipe.init_buf_pool(pool, 2048)
pool.init_buffer(buf, 2048)  # capacity
""", 1, ""),
    "an index is one too far": ("""
last = 256
# fix: last = 255
a.set_value(last, 1.0)  # out-of-bounds
""", 1, ""),
    "an offset is negative": ("""
first = core - 8
# fix: first = core
asc.data_copy(a, x_gm[first:], 8)  # out-of-bounds
""", 1, ""),
    "a copy lands between blocks": ("""
at = 4
# fix: at = 8
asc.data_copy(a[at:], x_gm[3:], 8)  # misaligned
""", 1, ""),
    "a reduction takes in the padding": ("""
asc.data_copy(a, x_gm, 40)
flag(HardEvent.MTE2_V)
# fix: asc.duplicate(a[40:], 0.0, 24)
asc.whole_reduce_sum(b, a, 64, 1, 1, 1, 8)  # uninitialized
total = b.get_value(0)
""", 1, ""),
    "a shifted op runs over its own results": ("""
asc.duplicate(a, 1.0, 256)
target = a[64:]
# fix: target = b
asc.adds(target, a, 1.0, 192)  # overlap
""", 1, ""),
    "too many rows": ("""
rows = 4096
# fix: rows = 4
asc.data_copy(a, x_gm, asc.DataCopyParams(rows, 0, 0, 0))  # bad-parameter
""", 1, ""),
    "an event id is out of range": ("""
flag_id = 8
# fix: flag_id = 1
asc.set_flag(HardEvent.V_S, flag_id); asc.wait_flag(HardEvent.V_S, flag_id)  # bad-parameter
""", 1, ""),
    "a copy cannot convert": ("""
target = a.reinterpret_cast(asc.half)
# fix: target = a
asc.data_copy(target, x_gm, 16)  # bad-dtype
""", 1, ""),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_the_bug_is_found_at_its_line_and_alone(name):
    body, cores, options = CASES[name]
    trace = run_body(body, cores, options=options)
    found = [finding for finding in trace.findings if finding.severity != "note"]
    assert [line_of(trace, finding).endswith(f"# {finding.code}") for finding in found] == [True], trace.failure


@pytest.mark.parametrize("name", CASES)
def test_the_fix_is_clean(name):
    body, cores, options = CASES[name]
    assert_clean(run_body(re.sub("# fix: ", "", body), cores, options=options))


def test_a_race_names_both_lines_both_pipes_and_the_flag():
    trace = run_body("for i in range(4):\n    asc.data_copy(a, x_gm, 8)\n    asc.abs(b, a, 8)\n    fence()", cores=2)
    (race,) = [finding for finding in trace.findings if finding.code == "race"]
    assert line_of(trace, race) == "asc.abs(b, a, 8)"
    assert line_of(trace, race.related[0]) == "asc.data_copy(a, x_gm, 8)"
    assert "on V" in race.message and "on MTE2" in race.message
    assert "HardEvent.MTE2_V" in race.help
    assert race.count == 8


@pytest.mark.parametrize(("source", "severity"), [("x_gm[core * 8 :]", "warning"), ("x_gm[core * 9 :]", "error")])
def test_cores_that_write_equal_values_get_a_warning(source, severity):
    trace = run_body(f"asc.data_copy(a, {source}, 16)\nfence()\nasc.data_copy(z_gm[core * 8 :], a, 16)", cores=3)
    assert [(each.code, each.severity) for each in trace.findings if each.severity != "note"] == [
        ("cross-core-race", severity)
    ]


def test_the_flags_that_a_race_advises_collide_with_no_queue():
    body = QUEUE + "q.free_tensor(q.alloc_tensor(asc.float32))\nasc.duplicate(a, 0.0, 8)\n{}\nasc.data_copy(a, x_gm, 8)"
    (race,) = [finding for finding in run_body(body.format("")).findings if finding.code == "race"]
    set_flag, wait_flag, fetch = re.fullmatch("put (.*) and (.*) before this line, after (.*)", race.help).groups()
    assert_clean(run_body(body.format(f"{fetch}; {set_flag}; {wait_flag}")))


@pytest.mark.parametrize(
    ("body", "cores"),
    [
        ("for i in range(256):\n    asc.data_copy(a, x_gm, 256)\n    fence()\n    asc.abs(a, a, i + 1)\n    fence()"
         "\n    asc.data_copy_pad(z_gm, a, asc.DataCopyExtParams(1, 4 * i + 4))\n    fence()", 1),
        ("asc.duplicate(a, 1.0, 8)\nfence()\nasc.set_atomic_add(asc.float32)\nasc.data_copy(z_gm, a, 8)"
         "\nasc.set_atomic_none()", 300),
    ],
)  # fmt: skip
def test_the_pairs_to_order_grow_with_the_steps_and_not_with_their_square(body, cores):
    trace = run_body(body, cores)
    assert_clean(trace)
    assert len(conflicts(trace.launches[0]).earlier) < 4 * len(trace.launches[0])


def test_a_strided_store_of_equal_values_is_a_warning():
    body = "asc.duplicate(a, {}, 64)\nfence()\nasc.data_copy_pad(z_gm, a, asc.DataCopyExtParams(8, 4, 0, 252))"
    for value, severity in (("1.0", "warning"), ("core.cast(asc.float32)", "error")):
        trace = run_body(body.format(value), cores=2)
        assert [each.severity for each in trace.findings if each.code == "cross-core-race"] == [severity]


@pytest.mark.parametrize(
    ("body", "marked"),
    [
        ("asc.data_copy(a, x_gm, 10)", (0x20020, 0x20028)),
        ("asc.abs(a[1:], b, 8)", (0x20004, 0x20008)),
        (QUEUE + "t = q.alloc_tensor(asc.half)\nq.free_tensor(t)\nasc.abs(t, t, 8)", (0, 256)),
    ],
)
def test_a_finding_marks_its_bytes(body, marked):
    first = next(finding for finding in run_body(body).findings if finding.severity != "note")
    assert (first.bytes.start, first.bytes.end) == marked


def test_a_field_that_is_no_number_is_named():
    trace = run_body("asc.data_copy(a, x_gm, asc.DataCopyParams(1, None))")
    assert "data_copy needs a whole number for block_len" in trace.failure.message


def test_a_barrier_hangs_with_more_blocks_than_cores():
    trace = run_body("asc.sync_all()", cores=49)
    assert serious(trace) == ["deadlock"]
    assert "at most 48 blocks" in trace.findings[-1].help


@pytest.mark.parametrize(("count", "severities"), [(8, ["warning"]), (16, ["warning", "error"])])
def test_a_tensor_past_the_end_of_ub_stops_the_launch_once_that_part_is_used(count, severities):
    trace = run_body(f"t = asc.LocalTensor(asc.float32, TPosition.VECIN, 196576, 64)\nasc.duplicate(t, 0.0, {count})")
    assert [finding.severity for finding in trace.findings if finding.code == "capacity"] == severities
    assert trace.launches[0].finished == (count == 8)


def test_a_queue_call_behind_a_wait_that_came_too_early_is_stuck():
    body = "asc.wait_flag(HardEvent.V_MTE2, 3)\nt = q.alloc_tensor(asc.half)\nasc.set_flag(HardEvent.V_MTE2, 3)"
    assert serious(run_body(QUEUE + body)) == ["deadlock"]


def test_padding_that_reaches_no_result_is_no_finding():
    body = """
    asc.data_copy(a, x_gm, 40)
    fence()
    asc.exp(b, a, 64)
    fence()
    asc.data_copy(z_gm, b, 40)
    """
    assert_clean(run_body(body))


def test_compare_bits_with_padding_may_be_combined():
    body = """
    asc.duplicate(a, 1.0, 40)
    bits, words = b.reinterpret_cast(asc.uint8), b.reinterpret_cast(asc.uint16)
    asc.compare_scalar(bits, a, 2.0, asc.CMPMODE.LT, 64)
    asc.bitwise_not(words, words, 4)
    asc.select(a, bits, a, 0.0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 40)
    fence()
    asc.data_copy(z_gm, a, 40)
    """
    assert_clean(run_body(body))


def test_a_stray_store_leaves_the_hosts_memory_alone():
    body = "asc.duplicate(a, 7.0, 16)\nfence()\nasc.data_copy(z_gm[1016:], a, 16)"
    check = "whole = np.zeros(1100, np.float32)\nkernel[1](x, whole[:1024])\nassert whole.sum() == 8 * 7"
    trace = run_body(body, check=check)
    assert (trace.failure, serious(trace)) == (None, ["out-of-bounds"])


@pytest.mark.parametrize(
    ("first", "second", "codes"),
    [
        ("", "# ascend: ignore[race]", []),
        ("# ascend: ignore[overlap, race]", "", []),
        ("", "# ascend: ignore[overlap]", ["race"]),
    ],
)
def test_a_comment_silences_one_code_at_either_end(first, second, codes):
    assert serious(run_body(f"asc.data_copy(a, x_gm, 8)  {first}\nasc.abs(\n    b, a, 8)  {second}")) == codes


def test_a_finding_that_stops_the_launch_cannot_be_silenced():
    trace = run_body("asc.wait_flag(HardEvent.V_S, 0)  # ascend: ignore[deadlock]")
    assert serious(trace) == ["deadlock"]
    assert trace.failure.is_finding
