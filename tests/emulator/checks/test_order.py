"""Happens-before, on the shortest programs that tell each rule from its neighbour."""

import pytest

from tests.support import run_body, serious

LOAD, USE, STORE = "asc.data_copy(a, x_gm, 8)\n", "asc.abs(b, a, 8)\n", "asc.data_copy(z_gm, a, 8)\n"
BY_HAND = "auto_sync=False"


def flags(*events):
    return "".join(f"flag(HardEvent.{event})\n" for event in events)


@pytest.mark.parametrize(
    ("body", "options", "races"),
    [
        (LOAD + flags("MTE2_V") + USE, "", False),
        (flags("MTE2_V") + LOAD + USE, "", True),
        (LOAD + flags("V_MTE2") + USE, "", True),
        (LOAD + flags("MTE2_MTE3") + USE, "", True),
        (LOAD + flags("MTE2_MTE3", "MTE3_V") + USE, "", False),
        (LOAD + flags("MTE3_V", "MTE2_MTE3") + USE, "", True),
        (LOAD + flags("MTE2_S") + USE, BY_HAND, False),
        (LOAD + flags("MTE2_V", "V_S") + STORE, BY_HAND, False),
        (LOAD + "asc.set_flag(HardEvent.MTE2_V, 0)\n" + USE + "asc.wait_flag(HardEvent.MTE2_V, 0)", "", True),
        (LOAD + "asc.pipe_barrier(PipeID.PIPE_MTE2)\n" + USE, "", True),
        (LOAD + "asc.pipe_barrier(PipeID.PIPE_MTE2)\n" + LOAD, "", False),
        (LOAD + "a.get_value(0)\n" + USE, "", False),  # The compiler makes the scalar unit wait.
        (LOAD + "a.get_value(0)\n", BY_HAND, True),
        (LOAD + "b.set_value(9, 1.0)\n" + USE, "", True),
        ("a.set_value(0, 1.0)\nasc.abs(b, a, 1)", BY_HAND, True),
        ("a.set_value(0, 1.0)\n" + flags("S_V") + "asc.abs(b, a, 1)", BY_HAND, False),
    ],
)
def test_within_a_core(body, options, races):
    assert serious(run_body(body, options=options)) == ["race"] * races


@pytest.mark.parametrize(
    ("pipe", "relay", "races"),
    [("MTE3", True, False), ("MTE2", True, True), ("MTE3", False, True)],
)
def test_order_passes_through_a_third_core(pipe, relay, races):
    """Vector core 0 signals its cube core, which signals vector core 1."""
    body = f"""
    if asc.get_sub_block_num() == 1:
        if {relay}:
            asc.cross_core_wait_flag(1, 2, PipeID.PIPE_S)
        asc.cross_core_set_flag(2, 2, PipeID.PIPE_FIX)
        if not {relay}:
            asc.cross_core_wait_flag(1, 2, PipeID.PIPE_S)
    else:
        asc.duplicate(a, 1.0, 8)
        fence()
        if core == 0:
            asc.data_copy(z_gm, a, 8)
        asc.cross_core_set_flag(1, 2, PipeID.PIPE_{pipe})
        asc.cross_core_wait_flag(2, 2, PipeID.PIPE_S)
        if core == 1:
            asc.data_copy(b, z_gm, 8)
    """
    assert serious(run_body(body, options="kernel_type=config.KernelType.MIX_AIC_1_2")) == ["cross-core-race"] * races


@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize(
    ("wait", "before_flag", "races"),
    [("while seen == 0.0", "fence()", False), ("while seen == 0.0", "pass", True), ("if seen == 0.0", "fence()", True)],
)
def test_polling_a_flag_orders_what_came_before_it(writer, wait, before_flag, races):
    flush = "asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE, z_gm)"
    body = f"""
    if core == {writer}:
        asc.duplicate(a, 1.0, 8)
        fence()
        asc.data_copy(z_gm, a, 8)
        {before_flag}
        z_gm.set_value(64, 1.0)
        {flush}
    else:
        seen = 0.0
        {wait}:
            {flush}
            seen = z_gm.get_value(64)
        asc.data_copy(b, z_gm, 8)
    """
    trace = run_body(body, cores=2, max_steps=1000)
    assert (trace.failure, set(serious(trace)) - {"miscompiled"}) == (None, {"cross-core-race"} if races else set())


@pytest.mark.parametrize("reader", [0, 2])
@pytest.mark.parametrize(
    ("wait", "races"), [("while seen < 2.0", False), ("while seen < 1.0", True), ("if seen < 2.0", True)]
)
def test_polling_a_counter_by_copies_orders_each_core_that_has_counted(reader, wait, races):
    body = f"""
    def fetch():
        asc.data_copy(b, z_gm[64:], 8)
        fence()
        return b.get_value(0)

    if core != {reader}:
        asc.duplicate(a, 1.0, 8)
        fence()
        asc.data_copy(z_gm[8 * core :], a, 8)
        fence()
        asc.set_atomic_add(asc.float32)
        if core == 1 or {not races}:
            asc.data_copy(z_gm[64:], a, 8)
        asc.set_atomic_none()
    else:
        seen = 0.0
        {wait}:
            seen = fetch()
        asc.data_copy(a, z_gm, 24)
    """
    trace = run_body(body, cores=3, max_steps=1000)
    assert (trace.failure, set(serious(trace)) - {"miscompiled"}) == (None, {"cross-core-race"} if races else set())


@pytest.mark.parametrize(
    ("tensor", "races"),
    [
        ("q.alloc_tensor(asc.float32)", False),
        ("q.alloc_tensor(asc.float32)[8:]", False),
        ("asc.LocalTensorAuto(asc.float32, 8)", False),
        ("below.get(asc.float32)", True),
        ("above.get(asc.float32)", True),
    ],
)
def test_insert_sync_orders_the_bytes_of_queues_and_automatic_tensors_alone(tensor, races):
    body = f"""
    pipe, q = asc.TPipe(), asc.TQue(TPosition.VECIN, 1)
    below, above = asc.TBuf(TPosition.VECCALC), asc.TBuf(TPosition.VECCALC)
    pipe.init_buffer(below, 32)
    pipe.init_buffer(q, 1, 64)
    pipe.init_buffer(above, 32)
    t = {tensor}
    asc.data_copy(t, x_gm, 8)
    asc.abs(b, t, 8)
    """
    assert ("race" in serious(run_body(body, options="insert_sync=True"))) == races


def test_the_compiler_adds_one_wait_for_each_pipe_and_each_new_step_on_each_core():
    body = """
    asc.data_copy(a, x_gm, 8)
    asc.data_copy(a[8:], x_gm, 8)
    asc.duplicate(b, 1.0, 8)
    a.get_value(8)
    a.get_value(0)
    b.get_value(0)
    b.get_value(1)
    """
    (launch,) = run_body(body, cores=2).launches
    expected = [[steps[-4], steps[-6]] for steps in map(launch.steps_of, (0, 1))]
    expected += [[steps[-2], steps[-5]] for steps in map(launch.steps_of, (0, 1))]
    assert launch.links.tolist() == sorted(expected)


@pytest.mark.parametrize(
    ("barriers", "races"), [((0, 1, 0), False), ((1, 1, 1), False), ((2, 0, 1), True), ((0, 0, 2), True)]
)
def test_only_a_barrier_between_the_two_orders_cores(barriers, races):
    before, between, after = ("asc.sync_all()\n" * count for count in barriers)
    write = "if core == 0:\n    asc.duplicate(a, 1.0, 8)\n    fence()\n    asc.data_copy(z_gm, a, 8)\n"
    body = before + write + between + "if core == 2:\n    asc.data_copy(b, z_gm, 8)\n" + after
    assert serious(run_body(body, cores=3)) == ["cross-core-race"] * races


@pytest.mark.parametrize(
    ("loop", "last", "races"),
    [("while i < 4", "i += 1", True), ("for i in range(99)", "if seen > 0.0: break", False)],
)
def test_a_loop_over_data_is_no_poll_but_one_that_breaks_off_is(loop, last, races):
    body = f"""
    if core == 0:
        asc.duplicate(a, 1.0, 8)
        fence()
        asc.data_copy(z_gm, a, 8)
    else:
        i = 0
        {loop}:
            asc.data_copy(b, z_gm, 8)
            fence()
            seen = b.get_value(0)
            {last}
    """
    assert ("cross-core-race" in serious(run_body(body, cores=2))) == races
