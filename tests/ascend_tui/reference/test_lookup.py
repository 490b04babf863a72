"""Every call, finding and term has a page, and the cursor finds it."""

import pytest

from ascend_tui.cli import main
from ascend_tui.reference import chinese
from ascend_tui.reference.api_pages import call_page, structs
from ascend_tui.reference.lookup import pages_at, pages_for
from ascend_tui.reference.parameters import MEANINGS
from ascend_tui.reference.signatures import full_name
from ascend_tui.views.reference import reference_lines
from ascend_tui.views.theme import Theme
from emulator.api.registry import ENTRIES
from emulator.machine.guards.report import SEVERITY


@pytest.mark.parametrize("cpp", [False, True])
def test_each_call_is_found_by_its_full_name(cpp):
    for entry in ENTRIES.values():
        assert call_page(entry, cpp) in pages_for(full_name(entry, cpp), cpp), entry.key


def test_each_finding_has_a_page():
    assert [code for code in SEVERITY if not any(page.kind.startswith("finding") for page in pages_for(code))] == []


def test_the_chinese_lines_are_for_real_findings_and_calls():
    assert chinese.FINDINGS.keys() <= SEVERITY.keys() and chinese.CALLS.keys() <= ENTRIES.keys()


def test_a_meaning_for_one_call_or_struct_names_a_real_one():
    assert {name.rpartition(".")[0] for name in MEANINGS} <= {"", *ENTRIES, *structs()}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("data_copy", ["data_copy(dst, src, count)", "In elements. It is rounded down", "MTE2", "AscendC::DataCopy"]),
        ("DataCopyPad", ["asc.data_copy_pad", "blockLen A row's length in bytes"]),
        ("asc.add", ["float16, float32, int16, int32", "V (Vector)", "start on 32 bytes", "in 32-byte blocks"]),
        ("init_buffer", ["len In bytes", "TPipe::InitBuffer"]),
        ("AscendC::SetFlag", ["SetFlag<event>(", "asc.set_flag"]),
        ("ascendc.load", ['["add"][8](x, y, z, n)', "ascendc.operator"]),
        ("datacopy", ["data_copy(dst, src, count)", "只搬完整的 32 字节"]),
        ("Compares", ["asc.compare_scalar"]),
        ("CAST_RINT", ["a tie to the even one"]),
        ("QuePosition", ["VECCALC"]),
        ("GetSoftMaxMinTmpSize", ["get_tmp_size"]),
        ("GET_TILING_DATA", ["host's tiling"]),
        ("single-buffer", ["Add a second buffer"]),
        ("race", ["竞争"]),
        ("Exp", ["asc.exp", "asc.adv.exp"]),
        ("Nd2NzParams", ["dst_nz_c0_stride", "data_copy"]),
        ("truncated-copy", ["data_copy_pad"]),
        ("mte2", ["from GM to UB"]),
        ("Unified Buffer", ["192 KiB"]),
        ("分形", ["fractal", "16 x 16"]),
        ("HardEvent.MTE2_V", ["V_MTE3"]),
        ("GM_ADDR", ["asc.GlobalAddress"]),
        ("asc.inline", ["not emulated"]),
    ],
)
def test_doc_prints(capsys, name, words):
    assert main(["doc", *name.split()]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert [each for each in words if each not in text] == []


def test_an_unknown_name_gets_near_ones(capsys):
    assert main(["doc", "enqueue"]) == 2
    assert "enque" in capsys.readouterr().err.partition("did you mean")[2]


@pytest.mark.parametrize(
    ("text", "cpp", "title"),
    [
        ("    asc.mu|ls(z, x, 2.0, n)", False, "asc.muls"),
        ("|    asc.muls(z, x, 2.0, n)", False, "asc.muls"),
        ("asc.muls(z, x, 2.0, n)|", False, "asc.muls"),
        ("asc.data_copy(\n    z, f(x), cou|nt\n)", False, "asc.data_copy"),
        ("asc.add(z, x, y, 64, 1, asc.BinaryRepeatParams(1, |1))", False, "BinaryRepeatParams"),
        ("co|py = in_queue.deque(asc.half)", False, "TQue.deque"),
        ("@asc.j|it", False, "asc.jit"),
        ("x = np.ab|s(y)", False, None),
        ("|total = 1", False, None),
        ("auto x = in|Queue.AllocTensor<half>();", True, "TQue::AllocTensor"),
        ("SetFlag<HardEvent::MTE2_V>(i|d);", True, "AscendC::SetFlag"),
        ("AscendC::Add(z, x, |y, n);", True, "AscendC::Add"),
        ("pipe->Init|Buffer(q, 2, n);", True, "TPipe::InitBuffer"),
    ],
)
def test_the_cursor_finds_its_call(text, cpp, title):
    pages = pages_at(*text.split("|"), cpp)
    assert (pages[0].title if pages else None) == title


@pytest.mark.parametrize("width", [30, 76])
def test_a_page_fits_its_width(width):
    pages = [page for name in ("data_copy", "race", "cast", "UB") for page in pages_for(name)]
    assert max(line.cell_len for line in reference_lines(pages, width, Theme())) <= width
