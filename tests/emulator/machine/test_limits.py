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
