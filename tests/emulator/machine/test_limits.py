"""Each limit of the memories, from both sides. The sizes are those of Huawei's documentation for the Atlas A2."""

import pytest

from tests.support import run_body, serious

KIB = 1024
CUBE = "kernel_type=config.KernelType.AIC_ONLY"
BYTES = "t = asc.LocalTensor(asc.int8, TPosition.VECIN, 64, {size})\n"


def first(body, **options):
    """The first error or warning, or None."""
    return next((each for each in run_body(body, **options).findings if each.severity != "note"), None)


@pytest.mark.parametrize(("index", "marked"), [(-1, (63, 64)), (0, None), (32, None), (33, (97, 98))])
def test_a_scalar_stays_within_a_byte_of_its_tensor(index, marked):
    finding = first(BYTES.format(size=33) + f"t.set_value({index}, 1)")
    assert (finding and (finding.bytes.start, finding.bytes.end)) == marked
    if finding:
        assert f"writes element {index} of t's buffer, which has 33" in finding.message


@pytest.mark.parametrize(("size", "help"), [(64, None), (63, "at least 64 bytes"), (32, "at least 64 bytes")])
def test_a_copy_stays_within_a_byte_of_its_tensor(size, help):
    finding = first(BYTES.format(size=size) + "asc.data_copy(t.reinterpret_cast(asc.float32), x_gm, 16)")
    assert (finding and finding.help[-len(help) :]) == help
    if finding:
        assert f"writes 64 bytes to t.reinterpret_cast(asc.float32), which holds {size} " in finding.message
        assert (finding.bytes.start, finding.bytes.end) == (64 + size, 128)


@pytest.mark.parametrize(("size", "codes"), [(40, []), (39, ["out-of-bounds"])])
def test_only_the_lanes_of_a_mask_must_fit(size, codes):
    body = BYTES.format(size=size) + "asc.duplicate(t.reinterpret_cast(asc.half), 1.0, [0b101 << 17, 0], 1, 1, 8)"
    assert serious(run_body(body)) == codes


def test_an_access_before_its_buffer_says_how_far():
    finding = first("asc.duplicate(b[-8:], 1.0, 16)")
    assert "from 32 bytes before its buffer" in finding.message
    assert (finding.bytes.start, finding.bytes.end) == (0x21000 - 32, 0x21000)


@pytest.mark.parametrize(
    ("offset", "words", "severity"),
    [
        (8, None, None),
        (16, None, None),
        (7, "elements -1 to 6 of g[-1:], which set_global_buffer gave 16", "warning"),
        (17, "elements 9 to 16 of g[9:], which set_global_buffer gave 16", "warning"),
        (0, "elements -8 to -1 of g[-8:]", "warning"),
        (1016, "elements 1,008 to 1,015 of g[1008:]", "warning"),
        (-1, "elements -1 to 6 of the array x, which has 1,024", "error"),
        (1017, "elements 1,017 to 1,024 of the array x, which has 1,024", "error"),
    ],
)
def test_a_load_stays_within_an_element_of_its_size_and_of_its_array(offset, words, severity):
    finding = first(f"g = asc.GlobalTensor()\ng.set_global_buffer(x + 8, 16)\nasc.data_copy(a, g[{offset - 8}:], 8)")
    assert (finding and finding.severity) == severity
    assert not words or words in finding.message


@pytest.mark.parametrize(("offset", "past"), [(8, None), (1, 4), (7, 28)])
def test_an_operand_starts_on_32_bytes(offset, past):
    finding = first(f"asc.duplicate(a[{offset}:], 1.0, 8)")
    assert bool(finding) == bool(past)
    if finding:
        assert f"byte {0x20000 + past:,} of UB, {past} past a 32-byte boundary" in finding.message
        assert "multiples of 8 float32 elements" in finding.help


def test_a_length_in_elements_is_recognised():
    body = "pipe, buf = asc.TPipe(), asc.TBuf(TPosition.VECCALC)\npipe.init_buffer(buf, 64)\n"
    helps = [first(body + f"asc.duplicate(buf.get(asc.float32), 0.0, {count})").help for count in (32, 33, 64, 65)]
    assert ["counts bytes, not elements" in help for help in helps] == [False, True, True, False]


@pytest.mark.parametrize(
    ("position", "size", "options"),
    [
        ("VECCALC", 192 * KIB, ""),
        ("A1", 512 * KIB - 128, CUBE),
        ("A2", 64 * KIB, CUBE),
        ("B2", 64 * KIB, CUBE),
        ("CO1", 128 * KIB, CUBE),
    ],
)
@pytest.mark.parametrize("over", [0, 1])
def test_buffers_fill_a_memory_to_its_last_byte(position, size, options, over):
    body = f"""
    pipe, one, other = asc.TPipe(), asc.TBuf(TPosition.{position}), asc.TBuf(TPosition.{position})
    pipe.init_buffer(one, 1024)
    pipe.init_buffer(other, {size - 1024 + over})
    """
    finding = first(body, options=options)
    assert (finding and finding.code) == ("capacity" if over else None)
    if finding:
        assert finding.help.startswith("free 32 bytes")
        assert [each.message for each in finding.related] == ["one takes 1,024"]


@pytest.mark.parametrize(("count", "codes"), [(3, []), (4, ["capacity"])])
def test_each_buffer_of_a_queue_counts(count, codes):
    body = f"pipe, q = asc.TPipe(), asc.TQue(TPosition.VECIN, 1)\npipe.init_buffer(q, {count}, {64 * KIB})"
    assert serious(run_body(body)) == codes


@pytest.mark.parametrize(("size", "codes"), [(32, []), (33, ["capacity"])])
def test_a_placed_tensor_may_end_at_the_top_of_ub(size, codes):
    assert serious(run_body(f"t = asc.LocalTensor(asc.int8, TPosition.VECIN, {192 * KIB - 32}, {size})")) == codes


def test_buffers_lie_one_after_another_and_each_has_its_line_in_the_budget():
    body = """
    pipe, buffers = asc.TPipe(), [asc.TBuf(TPosition.VECCALC) for _ in range(4)]
    for i in asc.static_range(3):
        pipe.init_buffer(buffers[i], 33)
        asc.printf("%d ", buffers[i].get(asc.int8).get_phy_addr())
    pipe.init_buffer(buffers[3], 196608)
    """
    trace = run_body(body)
    assert trace.output.split() == ["0", "64", "128"]
    assert len(trace.findings[-1].related) == 3


TOP = "t = asc.LocalTensor(asc.float32, TPosition.VECIN, 196608 - 64, {})\n"
HALVES = "pipe, buf = asc.TPipe(), asc.TBuf(TPosition.VECCALC)\npipe.init_buffer(buf, 64)\n"
OFFSETS = "at = b.reinterpret_cast(asc.uint32)\nasc.duplicate(at, {}, 8)\n"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("z_gm.get_value(1024)", "reads element 1,024 of the array z, which has 1,024 (core"),
        ("asc.data_copy(a, x_gm[1020:], 8)", "check this core's offset and the last tile's length"),
        ("a.get_value(256)", "which has 256 (core"),
        ("asc.duplicate(a[256:], 0.0, 8)", "which holds 0 (core"),
        ("asc.duplicate(a, 0.0, 264)", "gave it 1,024 bytes, which is 256 float32 elements"),
        ("asc.duplicate(a[1:], 0.0, 8)", "load it again from GM"),
        (TOP.format(16) + "asc.duplicate(t, 0.0, 18)", "it ends 8 bytes past the top of UB"),
        (TOP.format(8) + "asc.duplicate(t, 0.0, 16)", "make the buffer at least 64 bytes"),
        (TOP.format(24) + "asc.duplicate(t, 0.0, 18)", "free 8 bytes"),
        (HALVES + "asc.duplicate(buf.get(asc.half), 0.0, 64)", "init_buffer counts bytes, not elements"),
        (HALVES + "asc.duplicate(buf.get(asc.half), 0.0, 64)", "gave buf 64 bytes"),
        (OFFSETS.format(1024) + "asc.gather(b[8:], a, at, 0, 8)", "check the offsets, which count bytes"),
        ("asc.brcb(b[248:], a, 1, asc.BrcbRepeatParams(1, 8))", "8 blocks: make the buffer at least 1,248 bytes"),
        ("asc.data_copy(a[240:], x_gm, asc.DataCopyParams(2, 1, 0, 1))", "writes 96 bytes to"),
        ("asc.data_copy(a[240:], x_gm, asc.DataCopyParams(2, 1, 0, 2))", "a span of 128 bytes"),
        ("asc.data_copy(a[240:], x_gm, asc.DataCopyParams(2, 1, 0, 2))", "counts gaps between blocks in 32-byte units"),
    ],
)
def test_the_numbers_and_the_help_of_a_finding(body, words):
    found = [each for each in run_body(body).findings if each.severity == "error"]
    assert words in " ".join([found[0].message, found[0].help, *(each.message for each in found[0].related)])


@pytest.mark.parametrize(("last", "codes"), [(1020, []), (1024, ["out-of-bounds"])])
def test_a_gather_may_take_the_last_element(last, codes):
    body = "asc.duplicate(a, 1.0, 256)\n" + OFFSETS.format(last) + "asc.gather(b[8:], a, at, 0, 8)"
    assert serious(run_body(body)) == codes
