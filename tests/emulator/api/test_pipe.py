"""Where buffers lie, and what queues order, by the rules of Huawei's documentation."""

from tests.support import assert_clean, run_body


def printed(body, **options):
    trace = run_body(body, **options)
    assert_clean(trace)
    return trace.output.split()


def test_buffers_are_laid_out_in_call_order_and_taken_in_turn():
    body = """
    pipe, buf, q = asc.TPipe(), asc.TBuf(TPosition.VECCALC), asc.TQue(TPosition.VECOUT, 1)
    pipe.init_buffer(buf=buf, len=33)
    pipe.init_buffer(que=q, num=2, len=100)
    for i in range(3):
        t = q.alloc_tensor(asc.half)
        asc.printf("%d:%d ", t.get_phy_addr(), t.get_size())
        q.free_tensor(t)
    pipe.reset()
    pipe.init_buffer(q, 1, 32)
    t = q.alloc_tensor(asc.half)
    asc.printf("%d", t.get_phy_addr())
    q.free_tensor(t)
    """
    assert printed(body) == ["64:64", "192:64", "64:64", "0"]


def test_pools_that_share_memory_start_at_one_address():
    body = """
    pipe, first, second = asc.TPipe(), asc.TBufPool(TPosition.VECCALC, 4), asc.TBufPool(TPosition.VECCALC, 4)
    before, one, other = asc.TBuf(TPosition.VECCALC), asc.TBuf(TPosition.VECCALC), asc.TBuf(TPosition.VECCALC)
    pipe.init_buffer(before, 64)
    pipe.init_buf_pool(first, 1024)
    pipe.init_buf_pool(second, 512, first)
    first.init_buffer(one, 256)
    second.init_buffer(other, 256)
    asc.printf("%d %d", one.get(asc.half).get_phy_addr(), other.get_with_offset(16, 32, asc.half).get_phy_addr())
    """
    assert printed(body) == ["64", "96"]


def test_fetch_does_not_reserve_an_event_id():
    body = """
    pipe, event = asc.TPipe(), HardEvent.V_S
    asc.printf("%d %d %d ", pipe.fetch_event_id(event), pipe.alloc_event_id(event), pipe.fetch_event_id(event))
    pipe.release_event_id(0, event)
    asc.printf("%d", asc.get_tpipe_ptr().fetch_event_id(event))
    """
    assert printed(body) == ["0", "0", "1", "0"]


def test_a_bound_queue_orders_a_load_with_a_store():
    body = """
    pipe, q = asc.TPipe(), asc.TQueBind(TPosition.VECIN, TPosition.VECOUT, 1)
    pipe.init_buffer(q, 2, 1024)
    for i in range(4):
        t = q.alloc_tensor(asc.float32)
        asc.data_copy(t, x_gm[i * 256 :], 256)
        q.enque(t)
        t = q.deque(asc.float32)
        asc.data_copy(z_gm[i * 256 :], t, 256)
        q.free_tensor(t)
    """
    assert_clean(run_body(body, check="assert (z == x).all()"))


def test_a_queue_of_depth_0_works_in_place():
    body = """
    pipe, q, t = asc.TPipe(), asc.TQue(TPosition.VECIN, 0), asc.LocalTensor(asc.float32)
    pipe.init_buffer(q, 1, 32)
    q.alloc_tensor(t)
    asc.data_copy(t, x_gm[8:], 8)
    q.enque(t)
    q.deque(t)
    asc.printf("%.1f", t.get_value(1))
    q.free_tensor(t)
    """
    assert printed(body) == ["9.0"]


def test_automatic_tensors_get_one_buffer_each_and_their_waits():
    body = """
    for i in range(4):
        src, dst = asc.LocalTensorAuto(asc.float32, 256), asc.LocalTensorAuto(asc.float32, [2, 128])
        asc.data_copy(src, x_gm[i * 256 :], 256)
        asc.muls(dst, src, 2.0, 256)
        asc.data_copy(z_gm[i * 256 :], dst, 256)
    """
    trace = run_body(body, check="assert (z == 2 * x).all()")
    assert_clean(trace)
    (launch,) = trace.launches
    names = [launch.instruction_at(step).name for step in range(len(launch))]
    assert names.count("LocalTensorAuto") == 2
    first = names.index("muls")
    assert launch.schedule.start[first] >= launch.schedule.end[first - 1]


def test_insert_sync_deletes_the_flags_that_hand_placed_tensors_need():
    trace = run_body("asc.data_copy(a, x_gm, 8)\nflag(HardEvent.MTE2_V)\nasc.abs(b, a, 8)", options="insert_sync=True")
    (race,) = [finding for finding in trace.findings if finding.code == "race"]
    assert "insert_sync" in race.help


def test_queues_take_the_names_of_the_users_variables():
    body = """
    pipe = asc.TPipe()
    inputs = [asc.TQue(TPosition.VECIN, 1), asc.TQue(TPosition.VECIN, 1)]
    for i in asc.static_range(2):
        pipe.init_buffer(inputs[i], 1, 100_000)
    """
    assert "inputs[0] 1 x 100,000, inputs[1] 1 x 100,000" in run_body(body).findings[-1].message


def test_printf_and_dump_tensor():
    body = r"""
    asc.printf("%s %d %u %x %5.2f%%\\n", "core", core - 1, core - 1, 255, 1.5)
    asc.dump_tensor(x_gm[2:], 7, 3)
    """
    lines = run_body(body).output.splitlines()
    assert lines[0] == "core -1 4294967295 ff  1.50%"
    assert "desc=7" in lines[1] and lines[2] == "[2., 3., 4.]"
