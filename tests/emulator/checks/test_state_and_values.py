"""Leaked modes, stale and unfilled data, infinities and barriers.

Each bug is on its marked line, and is gone once the `# fix:` comments are put in.
"""

import re

import pytest

from emulator.checks import not_finite
from tests.support import line_of, run_body, run_source, serious

CUBE = "kernel_type=config.KernelType.AIC_ONLY"
MIX = "kernel_type=config.KernelType.MIX_AIV_1_0"
OUT = "fence()\nasc.data_copy(z_gm, b, 8)\nfence()\n"
LOAD = "asc.data_copy(a, x_gm, 256)\nfence()\n"
TILES = "for i in asc.static_range(2):\n    n = 64 - 24 * i\n"
STORE = "    fence()\n    asc.data_copy_pad(z_gm[i:], b, asc.DataCopyExtParams(1, 4))\n    fence()\n"
SUM = "    asc.whole_reduce_sum(b, {}, 64, 1, 1, 1, 8)"
BY_REGISTER = "asc.abs(b, a, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)"
COUNTED = f"asc.set_mask_count()\nasc.set_vector_mask(40, dtype=asc.float32, mode=asc.MaskMode.COUNTER)\n{BY_REGISTER}"
PRODUCT = """
l0a, l0b = asc.LocalTensor(asc.half, TPosition.A2, 0, 256), asc.LocalTensor(asc.half, TPosition.B2, 0, 256)
c = asc.LocalTensor(asc.float32, TPosition.CO1, 0, 256)
g = asc.GlobalTensor()
g.set_global_buffer(x)
for each in (l0a, l0b):
    asc.init_const_value(each, asc.InitConstValueParams(1, 1, 0, 1.0))
fence()
def mmad(flag):
    asc.mmad(c, l0a, l0b, asc.MmadParams(16, 16, 16, unit_flag=flag, cmatrix_init_val=True))
def params(flag):
    return asc.FixpipeParamsV220(16, 16, 16, 16, unit_flag=flag)
"""
SOFT = "w, u = asc.GlobalTensor(), b.reinterpret_cast(asc.int32)\nw.set_global_buffer({})\n"

CASES = {
    "atomic max stays on": "asc.set_atomic_max(asc.float32)  # state-leak\n# fix: asc.set_atomic_none()",
    "counter mode stays on": "asc.set_mask_count()  # state-leak\n# fix: asc.set_mask_norm()",
    "counter mode ends too late": LOAD + """
asc.set_mask_count()
asc.abs(a, a, 40, 1, asc.UnaryRepeatParams())
# fix: asc.set_mask_norm()
asc.abs(b, a, 64, 4, asc.UnaryRepeatParams())  # state-leak
asc.set_mask_norm()
""",
    "a bit mask is given in counter mode": LOAD + COUNTED + """
# fix: asc.set_mask_norm()
asc.abs(b, a, [0xF0, 0], 1, asc.UnaryRepeatParams())  # state-leak
asc.set_mask_norm()
""",
    "a wide bit mask is given in counter mode": LOAD + COUNTED + """
# fix: asc.set_mask_norm()
asc.abs(b, a, [0x5555555555555555, 0], 2, asc.UnaryRepeatParams())  # state-leak
asc.set_mask_norm()
""",
    "lanes are set in counter mode": LOAD + COUNTED + """
# fix: asc.set_mask_norm()
asc.set_vector_mask(6, dtype=asc.float32, mode=asc.MaskMode.NORMAL)
""" + BY_REGISTER + "  # state-leak\nasc.set_mask_norm()",
    "a count is set after a call has ended counter mode": LOAD + COUNTED + """
asc.abs(b, a, 8)
# fix: asc.set_mask_count()
asc.set_vector_mask(63, dtype=asc.float32, mode=asc.MaskMode.COUNTER)
""" + BY_REGISTER + "  # state-leak\nasc.set_mask_norm()",
    "a search runs in counter mode": LOAD + COUNTED + """
# fix: asc.set_mask_norm()
asc.reduce_min(b, a, b[64:], 128)  # state-leak
asc.set_mask_norm()
""",
    "a search leaves its own mask": LOAD + """
asc.reset_mask()
asc.reduce_max(b, a, b[64:], 256)
# fix: asc.reset_mask()
""" + BY_REGISTER + "  # state-leak",
    "a sum by mask leaves its own": LOAD + """
asc.reduce_sum(b, a, b[64:], 64, 4, 8)
# fix: asc.reset_mask()
""" + BY_REGISTER + "  # state-leak",
    "atomic mode leaks from a total into a plain store": LOAD + """
asc.set_atomic_add(asc.float32)
for i in range(2):
    asc.data_copy(z_gm, a[8 * i :], 8)
    fence()
# fix: asc.set_atomic_none()
asc.data_copy(x_gm[512:], a, 8)  # state-leak
asc.set_atomic_none()
""",
    "atomic mode leaks into the next pass": LOAD + """
for i in range(2):
    asc.data_copy(z_gm[8 * i :], a, 8)  # state-leak
    asc.set_atomic_max(asc.float32)
    asc.data_copy(x_gm[512 + 8 * i :], a, 8)
    # fix: asc.set_atomic_none()
asc.set_atomic_none()
""",
    "atomic mode leaks into a later phase": LOAD + """
asc.set_atomic_add(asc.float32)
asc.data_copy(z_gm, a, 8)
# fix: asc.set_atomic_none()
asc.abs(b, a, 8)
fence()
asc.data_copy(x_gm[512:], b, 8)  # state-leak
asc.set_atomic_none()
""",
    "a leftover is used much later": TILES + """
    # fix: asc.duplicate(a, 0.0, 64); fence()
    asc.data_copy(a, x_gm[64 * i :], n)
    fence()
    for j in range(2500 * i):
        asc.duplicate(b[64:], 0.0, 8)
""" + SUM.format("a") + "  # uninitialized\n" + STORE,
    "only a middle tile is not padded": """
for i in asc.static_range(6):
    n = (64, 56, 64, 24, 64, 56)[i]
    if n > 32:
        asc.duplicate(a, 0.0, 64)
    # fix: asc.duplicate(a, 0.0, 64)
    fence()
    asc.data_copy(a, x_gm[64 * i :], n)
    fence()
""" + SUM.format("a") + "  # uninitialized\n" + STORE,
    "a short tile has fewer rows, each with a copy of its own": "asc.duplicate(b, 0.0, 8)\n" + TILES + """
    for row in range(n // 8):
        asc.data_copy(a[8 * row :], x_gm[64 * i + 8 * row :], 8)
    fence()
    rows = 8
    # fix: rows = n // 8
    asc.add(b, a, b, 8, rows, asc.BinaryRepeatParams(1, 1, 1, 0, 1, 0))  # uninitialized
    fence()
""" + OUT,
    "a partial sum goes by way of GM": TILES + """
    # fix: asc.duplicate(a, 0.0, 64); fence()
    asc.data_copy(a, x_gm[64 * i :], n)
    fence()
""" + SUM.format("a") + "  # uninitialized\n" + STORE + "asc.data_copy(a, z_gm, 8)",
    "a NaN becomes an integer": LOAD + """
# fix: asc.adds(a, a, 1.0, 8)
asc.div(a, a, a, 8)  # not-finite
asc.cast(b.reinterpret_cast(asc.int32), a, asc.RoundMode.CAST_RINT, 8)
asc.cast(b, b.reinterpret_cast(asc.int32), asc.RoundMode.CAST_NONE, 8)
""" + OUT,
    "a square overflows and becomes a divisor": LOAD + """
asc.adds(a, a, 1e20, 8)
# fix: asc.mins(a, a, 1e10, 8)
asc.mul(b, a, a, 8)  # not-finite
asc.sqrt(b, b, 8)
asc.div(b, a, b, 8)
""" + OUT,
    "a fill gets a quotient by 0": LOAD + """
at = 0
# fix: at = 1
asc.duplicate(b, 1.0 / a.get_value(at), 8)  # not-finite
""" + OUT,
    "an overflow lies among masked scores": LOAD + """
asc.duplicate(a, float("-inf"), 8)
a.set_value(3, -3e38)
# fix: a.set_value(3, -3e8)
asc.muls(b, a, 4.0, 8)  # not-finite
""" + OUT,
    "a maximum takes in the tile before": TILES + """
    # fix: asc.duplicate(a, -1e30, 64); fence()
    asc.data_copy(a, x_gm[64 * i :], n)
    fence()
    asc.muls(a, a, -1.0, 64)
    asc.whole_reduce_max(b, a, 64, 1, 1, 1, 8)  # uninitialized
""" + STORE,
    "a sum takes in an earlier product": LOAD + TILES + """
    asc.mul(b[64:], a[64 * i :], a[64 * i :], n)
    # fix: asc.duplicate(b[64 + n :], 0.0, 64 - n)
""" + SUM.format("b[64:]") + "  # uninitialized\n" + STORE,
    "a product with 0 cancels what is left": TILES + """
    asc.data_copy(a, x_gm[64 * i :], n)
    fence()
    # fix: asc.muls(a[n:], a[n:], 0.0, 64 - n)
""" + SUM.format("a") + "  # uninitialized\n" + STORE,
    "an accumulator takes in the tile before": "asc.duplicate(b, 0.0, 64)\n" + TILES + """
    asc.data_copy(a, x_gm[64 * i :], n)
    fence()
    count = 64
    # fix: count = n
    asc.add(b, b, a, count)  # uninitialized
    fence()
asc.data_copy(z_gm, b, 64)
""",
    "data is kept in a work buffer": LOAD + """
work = a[128:].reinterpret_cast(asc.uint8)
# fix: work = b[128:].reinterpret_cast(asc.uint8)
asc.adv.tanh(b, a, 8, work)
asc.add(b, b, a[128:], 8)  # uninitialized
""" + OUT,
    "exp overflows and is divided by itself": LOAD + """
# fix: asc.mins(a, a, 50.0, 256)
asc.exp(a, a, 256)  # not-finite
asc.div(b, a[128:], a[128:], 8)
""" + OUT,
    "a root of a negative number": LOAD + """
asc.adds(a, a, -3.0, 8)
# fix: asc.abs(a, a, 8)
asc.sqrt(b, a, 8)  # not-finite
""" + OUT,
    "a cast overflows float16": LOAD + """
asc.muls(a, a, 1e4, 8)
# fix: asc.mins(a, a, 6e4, 8)
h = a[128:].reinterpret_cast(asc.half)
asc.cast(h, a, asc.RoundMode.CAST_NONE, 8)  # not-finite
asc.cast(b, h, asc.RoundMode.CAST_NONE, 8)
""" + OUT,
    "an infinity goes by way of a scalar": LOAD + """
# fix: asc.adds(a, a, 1.0, 8)
asc.ln(a, a, 8)  # not-finite
asc.duplicate(b, a.get_value(0), 8)
""" + OUT,
    "a norm divides by a sum that has overflowed": LOAD + """
h = b[64:].reinterpret_cast(asc.half)
# fix: asc.muls(a, a, 0.01, 128)
asc.cast(h, a, asc.RoundMode.CAST_NONE, 128)
asc.mul(h[128:], h, h, 128)
asc.whole_reduce_sum(h[128:], h[128:], 128, 1, 1, 1, 8)  # not-finite
asc.rsqrt(h[128:], h[128:], 1)
asc.muls(h, h, h.get_value(128), 8)
asc.cast(b, h, asc.RoundMode.CAST_NONE, 8)
""" + OUT,
    "a factor comes from a division by 0": LOAD + """
divisor = a.get_value(0)
# fix: divisor = a.get_value(1)
asc.muls(b, a, 1.0 / divisor, 8)  # not-finite
""" + OUT,
    "a count stays in the mask register": LOAD + """
asc.set_mask_count()
asc.abs(a, a, 40, 1, asc.UnaryRepeatParams())
asc.set_mask_norm()
# fix: asc.reset_mask()
asc.abs(b, a, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)  # state-leak
""",
    "a copy comes into a scalar's line": """
asc.duplicate(b, 1.0, 8)
fence()
asc.data_copy(z_gm, b, 8)
# fix: fence()
z_gm.set_value(8, 1.0)  # race
""",
    "a view of a tensor without a size": """
# fix: x_gm.set_global_buffer(x, 64)
n = x_gm[8:].get_size()  # bad-parameter
""",
    "a fill passes the top of UB": """
t, n = asc.LocalTensor(asc.float32, TPosition.VECIN, 196608 - 64, 16), 24
# fix: n = 16
asc.duplicate(t, 0.0, n)  # out-of-bounds
""",
}  # fmt: skip


def fixed(body):
    return re.sub(r"# fix: ", "", body)


@pytest.mark.parametrize("name", CASES)
def test_the_bug_is_found_at_its_line_and_alone(name):
    trace = run_body(CASES[name], replayable=False)
    found = [each for each in trace.findings if each.severity != "note"]
    assert trace.failure is None
    assert [line_of(trace, each).endswith(f"# {each.code}") for each in found] == [True]


@pytest.mark.parametrize("name", CASES)
def test_the_fix_is_clean(name):
    trace = run_body(fixed(CASES[name]), replayable=False)
    assert (trace.failure, serious(trace)) == (None, [])


@pytest.mark.parametrize(
    "body",
    [
        "asc.duplicate(b, float('-inf'), 8)\nasc.add(b, b, a, 8)\n",  # A mask.
        "asc.exp(b, a[128:], 8)\nasc.adds(b, b, 1.0, 8)\nasc.reciprocal(b, b, 8)\n",  # A sigmoid.
        "asc.adds(a, a, 1e20, 8)\nasc.mul(b, a, a, 8)\nasc.reciprocal(b, b, 8)\n",  # 1 / x^2 is as good as 0.
        "a.get_value(0)\nasc.duplicate(b, float('inf'), 8)\n",  # The start of a minimum.
        # A GELU, whose cube overflows on the way to a limit.
        "asc.adds(a, a, 1e20, 8)\nasc.mul(b, a, a, 8)\nasc.exp(b, b, 8)\nasc.div(b, a, b, 8)\n",
        # A quotient of padding becomes an integer, and is dropped.
        "asc.div(a, a, a, 16)\nasc.cast(a.reinterpret_cast(asc.int32), a, asc.RoundMode.CAST_RINT, 16)\n"
        "asc.cast(b, a[8:].reinterpret_cast(asc.int32), asc.RoundMode.CAST_NONE, 8)\n",
        "asc.ln(b, a, 64)\nasc.adds(b, b[8:], 0.0, 8)\n",  # In a lane that is dropped.
    ],
)
def test_an_infinity_that_is_meant_or_vanishes_is_quiet(body):
    assert serious(run_body(LOAD + body + OUT)) == []


@pytest.mark.parametrize(
    ("cores", "stores"),
    [
        # One core adds to zeros.
        (2, "asc.data_copy(x_gm[512:], a, 8)\nif core == 0:\n    asc.data_copy(z_gm, a, 8)"),
        (2, "asc.data_copy(z_gm, a, 8)\nasc.abs(b, a, 8)\nfence()\nasc.data_copy(x_gm[512:], b, 8)"),  # Two totals.
        (1, "asc.data_copy(z_gm, a, 8)\nasc.data_copy(x_gm[512:], a, 8)"),  # Two gradients.
        (2, "asc.data_copy(z_gm, a, 8)\nasc.data_copy(z_gm[64 + 8 * core :], a, 8)"),  # A total and its tail.
    ],
)
def test_stores_that_may_all_be_meant_as_atomic_are_quiet(cores, stores):
    trace = run_body(f"{LOAD}asc.set_atomic_add(asc.float32)\n{stores}\nasc.set_atomic_none()", cores)
    assert (trace.failure, serious(trace)) == (None, [])


def test_a_copy_in_counter_mode_keeps_its_repeats():
    body = f"{LOAD}{COUNTED}\nasc.copy(b, a, 40, 2, asc.CopyRepeatParams(1, 1, 8, 8))\nasc.set_mask_norm()"
    trace = run_body(body)
    assert (trace.failure, serious(trace)) == (None, [])


def test_an_infinity_is_found_in_an_array_that_is_overwritten():
    trace = run_body(LOAD + "asc.reciprocal(a, a, 8)\nfence()\nasc.data_copy(x_gm, a, 8)", replayable=False)
    (finding,) = (each for each in trace.findings if each.code == "not-finite")
    assert "makes inf in element 0 of a: its input is 0" in finding.message


@pytest.mark.parametrize(
    ("calls", "codes"),
    [
        ("mmad(2); fence(); mmad(3); asc.fixpipe(z_gm, c, params(3)); mmad(3); asc.fixpipe(g, c, params(3))", []),
        ("mmad(3); asc.fixpipe(z_gm, c, params(2)); asc.fixpipe(g, c, params(3))", []),
        ("mmad(3); fence(); mmad(3); asc.fixpipe(z_gm, c, params(3))", ["bad-parameter"]),
        ("mmad(3); fence(); asc.fixpipe(z_gm, c, params(0))", ["bad-parameter"]),
        ("mmad(3); asc.fixpipe(z_gm, c, params(3)); asc.fixpipe(g, c, params(3))", ["bad-parameter"]),
        ("mmad(3); asc.fixpipe(z_gm, c, params(2))", ["state-leak"]),
        ("mmad(4); fence(); asc.fixpipe(z_gm, c, params(3))", ["bad-parameter"]),
    ],
)
def test_unit_flags_pair_up(calls, codes):
    trace = run_body(PRODUCT + calls, options=CUBE)
    assert (trace.failure, [code for code in serious(trace) if code != "miscompiled"]) == (None, codes)


@pytest.mark.parametrize(
    ("stores", "words"),
    [
        ([(0, 32, 20, 32)], None),
        ([(0, 16, 32, 32), (512, 16, 32, 16)], None),  # One column of fractals has no stride.
        ([(0, 16, 32, 32)], "only 2 of the mmad's 4 fractals"),
        ([(0, 32, 16, 16), (256, 32, 16, 32)], "src_stride = 16, and the columns of its mmad's result are 32"),
    ],
)
def test_fixpipes_take_all_of_a_result_with_its_own_stride(stores, words):
    body = """
l0a, l0b = asc.LocalTensor(asc.half, TPosition.A2, 0, 512), asc.LocalTensor(asc.half, TPosition.B2, 0, 512)
c = asc.LocalTensor(asc.float32, TPosition.CO1, 0, 1024)
for each in (l0a, l0b):
    asc.init_const_value(each, asc.InitConstValueParams(1, 2, 0, 1.0))
fence()
asc.mmad(c, l0a, l0b, asc.MmadParams(32, 32, 16, unit_flag=3))
"""
    for start, n, m, stride in stores:
        body += f"asc.fixpipe(z_gm, c[{start}:], asc.FixpipeParamsV220({n}, {m}, {stride}, 32, unit_flag=3)); fence()\n"
    found = [each for each in run_body(body, options=CUBE).findings if each.code == "bad-parameter"]
    assert [(each.severity, words in each.message) for each in found] == [("warning", True)] * bool(words)


@pytest.mark.parametrize(("host", "codes"), [("zeros", []), ("ones", ["bad-parameter"]), ("empty", ["uninitialized"])])
def test_a_signal_needs_a_slot_that_holds_zero(host, codes):
    script = BARRIER.format(host=f"np.{host}(24, np.int32)", in_ub=24, zeroes=False)
    calls = "asc.ib_set(w_gm, u, asc.get_block_idx(), 0); asc.ib_wait(w_gm, u, asc.get_block_idx(), 0)"
    assert serious(run_source(script.replace("asc.sync_all(w_gm, u)", calls))) == codes


@pytest.mark.parametrize(
    ("body", "options", "found"),
    [
        ("asc.sync_all()", MIX, []),
        ("asc.sync_all()", "kernel_type=config.KernelType.AIV_ONLY", ["warning"]),
        (
            "asc.cross_core_set_flag(1, 0, PipeID.PIPE_FIX)\nasc.cross_core_wait_flag(1, 0, PipeID.PIPE_S)",
            CUBE,
            ["warning"],
        ),
        ("asc.cross_core_set_flag(1, 2, PipeID.PIPE_V)", MIX, ["error"]),
        (
            "asc.sync_all()\nasc.cross_core_set_flag(11, 0, PipeID.PIPE_V)\nasc.cross_core_wait_flag(11)",
            MIX,
            ["warning"],
        ),
        ("asc.sync_all()\nasc.cross_core_set_flag(10, 0, PipeID.PIPE_V)\nasc.cross_core_wait_flag(10)", MIX, []),
        ("asc.cross_core_set_flag(14, 0, PipeID.PIPE_V)\nasc.cross_core_wait_flag(14)", MIX, []),
    ],
)
def test_barriers_need_their_kernel_type_and_their_ids(body, options, found):
    trace = run_body(body, cores=2, options=options)
    assert [each.severity for each in trace.findings if each.code == "bad-parameter"] == found


BARRIER = """
import asc
import numpy as np

@asc.jit
def kernel(w):
    w_gm = asc.GlobalTensor()
    w_gm.set_global_buffer(w)
    u = asc.LocalTensor(asc.int32, asc.TPosition.VECIN, 0, {in_ub})
    if {zeroes}:
        asc.duplicate(u, 0, 24)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(w_gm, u, 24)
    asc.sync_all(w_gm, u)
    asc.sync_all(w_gm, u)

w = {host}
kernel[3](w)
print(w[::8].tolist())
"""


@pytest.mark.parametrize(
    ("host", "in_ub", "zeroes", "found"),
    [
        ("np.zeros(24, np.int32)", 24, False, []),
        ("np.empty(24, np.int32)", 24, True, []),
        ("np.empty(24, np.int32)", 24, False, [("uninitialized", "warning")]),
        ("np.full(24, 2, np.int32)", 24, False, [("bad-parameter", "warning")]),
        ("np.zeros(16, np.int32)", 24, False, [("out-of-bounds", "error")] * 2),
        ("np.zeros(24, np.int32)", 16, False, [("out-of-bounds", "error")] * 2),
    ],
)
def test_a_barrier_in_software_uses_its_workspaces(host, in_ub, zeroes, found):
    trace = run_source(BARRIER.format(host=host, in_ub=in_ub, zeroes=zeroes))
    assert [(each.code, each.severity) for each in trace.findings if each.severity != "note"] == found
    assert found or trace.output == "[2, 2, 2]\n"


@pytest.mark.parametrize(
    ("host", "body", "codes"),
    [
        ("z = np.empty_like(x)", "asc.data_copy(z_gm, a, 8)", []),
        ("z = np.empty_like(x)", "asc.set_atomic_add(asc.float32)\nasc.data_copy(z_gm, a, 8)", ["uninitialized"]),
        (
            "z = np.empty_like(x).copy()",
            "asc.data_copy(b, z_gm, 8)\nfence()\nasc.add(b, b, a, 8)\n" + OUT,
            ["uninitialized"],
        ),
        ("z = np.empty_like(x); z[:8] = 0", "asc.data_copy(b, z_gm, 64)\nfence()\nasc.add(b, b, a, 64)\n" + OUT, []),
        ("z = np.empty_like(x)", "asc.data_copy(z_gm, a, 8)\nfence()\nasc.data_copy(b, z_gm, 8)\n" + OUT, []),
        (
            "z = np.empty(8).astype(np.float32)",
            "asc.set_atomic_add(asc.float32)\nasc.data_copy(z_gm, a, 8)",
            ["uninitialized"],
        ),
        ("z = np.empty(8, np.float32).astype(np.float16)", "n = z_gm.get_value(0)", ["uninitialized"]),
        ("z = np.empty(1, np.float32)", "n = z_gm.get_value(0)", ["uninitialized"]),
    ],
)
def test_memory_that_the_host_never_filled(host, body, codes):
    trace = run_body(f"{LOAD}{body}\nasc.set_atomic_none()", check=f"{host}\nkernel[1](x, z)")
    assert (trace.failure, serious(trace)) == (None, codes)
    assert not codes or "the host allocated for z" in next(it for it in trace.findings if it.code == codes[0]).message


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("asc.data_copy(z_gm, a, 256)\nfence()", "unwritten-output", "the last 768 of z's 1,024 elements"),
        (
            "for i in range(4):\n    asc.data_copy(z_gm[256 * i :], a, 248)",
            "unwritten-output",
            "4 gaps in z, 32 elements",
        ),
        ("asc.whole_reduce_sum(b, a, 64, 1, 1, 1, 8)\n" + OUT, "uninitialized", "elements 1 to 7 of b"),
        ("for i in range(3):\n    asc.data_copy(x_gm[256 * i :], a, 256)", "unwritten-output", "the last 256 of x's"),
        ("asc.data_copy(z_gm, a, 8)", "state-leak", "may still be running on MTE3"),
        ("asc.abs(b, a, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)", "uninitialized", "has not set"),
        (
            "asc.set_vector_mask(8, dtype=asc.float32, mode=asc.MaskMode.NORMAL)\nasc.abs(b, a, 8)\n"
            "asc.abs(b, a, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)",
            "state-leak",
            "has reset",
        ),
    ],
)
def test_notes(body, code, words):
    notes = [each for each in run_body(LOAD + body).findings if (each.code, each.severity) == (code, "note")]
    assert [words in each.message for each in notes] == [True]


def test_a_whole_output_that_is_awaited_gets_no_note():
    trace = run_body(LOAD + "for i in range(4):\n    asc.data_copy(z_gm[256 * i :], a, 256)\nflag(HardEvent.MTE3_S)")
    assert {each.code for each in trace.findings} <= {"not-portable"}


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ("asc.data_copy(a, x_gm, 264)\nasc.abs(b, a, 8)", ["out-of-bounds", "race"]),
        (
            "t = asc.LocalTensor(asc.float32, TPosition.VECIN, 0x20400, 8)\n"
            "asc.data_copy(a, x_gm, 264)\nasc.abs(b, t, 8)",
            ["out-of-bounds"],
        ),
        (LOAD + "asc.abs(a[8:], a, 256)", ["overlap", "out-of-bounds"]),
    ],
)
def test_an_overrun_hides_only_what_it_causes(body, codes):
    assert serious(run_body(body)) == codes


def test_a_running_sum_keeps_its_lanes_behind_a_short_tile():
    body = "    asc.add(b[64:], b[128:], a, n)\n    asc.adds(b[128:], b[64:], 0.0, n)\n" + SUM.format("b[128:]") + "\n"
    assert serious(run_body(LOAD + "asc.duplicate(b, 0.0, 256)\n" + TILES + body + STORE)) == []


def test_a_running_maximum_may_take_in_a_leftover_again():
    body = "    asc.data_copy(a, x_gm[64 * i :], n)\n    fence()\n    asc.max(b, b, a, 64)\n    fence()\n"
    total = "asc.whole_reduce_max(a, b, 64, 1, 1, 1, 8)\nasc.duplicate(b, a.get_value(0), 8)\n"
    assert serious(run_body("asc.duplicate(b, -1e30, 64)\n" + TILES + body + total + OUT)) == []


def test_a_sliding_window_is_no_short_tile():
    body = """
    for i in range(9):
        asc.data_copy(a[8 * (i % 4) :], x_gm[8 * i :], 8)
        fence()
        if i >= 3:
            asc.whole_reduce_sum(b, a, 32, 1, 1, 1, 8)
            fence()
            asc.data_copy_pad(z_gm[i:], b, asc.DataCopyExtParams(1, 4))
    """
    assert serious(run_body(body + "        fence()")) == []


def test_a_truncated_copy_hides_only_its_own_leftover():
    body = "    asc.data_copy(a, x_gm[64 * i :], n + {})\n    fence()\n" + SUM.format("a") + "\n" + STORE
    assert serious(run_body(TILES + body.format("3 * i"))) == ["truncated-copy"]
    other = "asc.data_copy(b[64:], x_gm[512:], 12)\n"
    assert serious(run_body(other + TILES + body.format(0))) == ["truncated-copy", "uninitialized"]


def test_an_overflow_is_found_at_the_start_of_a_long_chain(monkeypatch):
    monkeypatch.setattr(not_finite, "MAX_HOPS", 10)
    body = "asc.duplicate(b, 3e38, 8)\nasc.add(b, b, b, 8)\nfor i in range(100):\n    asc.add(b, b, a, 8)\n"
    trace = run_body(LOAD + body + OUT)
    assert [line_of(trace, each) for each in trace.findings if each.code == "not-finite"] == ["asc.add(b, b, b, 8)"]


def test_torch_leaves_memory_unfilled_too():
    pytest.importorskip("torch")
    host = "import torch, torch_npu\nkernel[1](x, torch.empty(8, device='npu'))"
    body = "asc.set_atomic_add(asc.float32)\nasc.data_copy(z_gm, a, 8)\nasc.set_atomic_none()"
    assert serious(run_body(LOAD + body, check=host)) == ["uninitialized"]


def test_an_output_that_all_cores_write_from_its_start_is_blamed_on_the_offset():
    trace = run_body("asc.duplicate(a, 1.0, 256)\nfence()\nasc.data_copy(z_gm, a, 256)\nfence()", cores=4)
    (note,) = (finding for finding in trace.findings if finding.code == "unwritten-output")
    assert "asc.get_block_idx()" in note.help
