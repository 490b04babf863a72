"""What is known of C++ source without a compiler."""

import pytest

from emulator.frontends.cpp.compiler.diagnostics import compile_error
from emulator.frontends.cpp.language import CPP
from emulator.frontends.cpp.statements import Statements
from emulator.frontends.cpp.text import decode, includes, plain_kernels, rewrite_launches


@pytest.mark.parametrize(
    ("before", "callee"),
    [
        ("", "add"),
        ("if (a > b) ", "ops::add<T, (N > 2), Pair<A, B>>"),
        ("else\n", "::add"),
        ("x = 1; ", "Outer<int>::add <half>"),
        ("case 1: ", "(*kernel)"),
    ],
)
def test_a_launch_takes_its_whole_callee(before, callee):
    assert rewrite_launches(f"{before}{callee}<<<n >> 1, 0, s>>>(x);") == (
        f"{before}emu::Launcher(n >> 1, 0, s).EMU_KERNEL({callee})(x);"
    )


def test_what_only_looks_like_a_launch_stays():
    text = '// k<<<1>>>(x)\nputs("k<<<1>>>(x)"); auto s = R"(k<<<1>>>())"; friend S& operator<<<T>(S&, A<B<T>>>(x));'
    assert rewrite_launches(text) == text


def test_a_launch_over_several_lines_keeps_the_lines():
    text = "add<half>\n  <<<8,\n  nullptr, stream>>>\n(x);\nnext();"
    assert rewrite_launches(text).split("\n")[3:] == ["(x);", "next();"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    text = "// 搬运 乗\nint x;\n"  # In GBK, the last character of the comment ends in the byte of a backslash.
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_includes_and_kernels_are_found_outside_comments():
    text = """#include "a.h"\n // #include "b.h"\n # include <c/d.h>
        extern "C" __global__ __aicore__ void one(GM_ADDR x) {}
        __global__ __mix__(1, 2) void two(GM_ADDR x)\n{}
        __global__ void declared(GM_ADDR x);
        template <class T> __global__ void generic(T x) {}"""
    assert includes(text) == [("a.h", True), ("c/d.h", False)]
    assert plain_kernels(text) == ["one", "two"]


SOURCE = """\
#define TILE 256  // Elements.
#define SQUARE(x) ((x) * (x))
constexpr uint32_t CORES = 8U, HALF = TILE / 2;
namespace mine {
static constexpr float SLOPE{0.5f};
}
constexpr int twice(int n) { constexpr int LOCAL = 2; return LOCAL * n; }
struct S { static constexpr int MEMBER = 1; };
const char* NAME = "x; y";
constexpr int BYTES = 4 *
    1024;
"""


def test_top_level_constants_are_found():
    found = {name: (it.text, it.line, it.is_number) for name, it in CPP.constants(SOURCE).items()}
    assert found == {
        "TILE": ("256", 1, True),
        "CORES": ("8U", 3, True),
        "HALF": ("TILE / 2", 3, False),
        "SLOPE": ("0.5f", 5, True),
        "BYTES": ("4 *\n    1024", 10, True),
    }


def test_constants_are_replaced_on_their_lines():
    changed = CPP.with_constants(SOURCE, {"TILE": "64 + 64", "CORES": "2 * TILE", "BYTES": "1"}).split("\n")
    assert changed[0] == "#define TILE (64 + 64)  // Elements."
    assert changed[2] == "constexpr uint32_t CORES = 2 * TILE, HALF = TILE / 2;"
    assert len(changed) == len(SOURCE.split("\n"))


@pytest.mark.parametrize("values", [{"LOCAL": "1"}, {"TILE": "big"}, {"CORES": "1; int x"}, {"CORES": "(1"}])
def test_a_bad_setting_is_refused(values):
    with pytest.raises(ValueError, match=next(iter(values))):
        CPP.with_constants(SOURCE, values)


def test_a_statement_spans_its_lines_and_knows_its_names():
    text = (
        "void f() {\n  for (int i = 0;\n       i < 2; ++i)\n    Add<half>(this->z, x[i * 2], /* y */ y,\n  {1, 1});\n"
    )
    statements = Statements("f.cpp", text + "  auto t = this->que[i].template DeQue<T>();\n}\n")
    header, call, last = statements.at(3, 8, "f"), statements.at(5, 4, "f"), statements.at(6, 8, "f")
    assert [(each.line, each.end_line) for each in (header, call)] == [(2, 3), (4, 5)]
    assert [call.argument("add", place, "") for place in range(4)] == ["z", "x[i * 2]", "y", "{1, 1}"]
    assert (last.receiver("deque"), last.target()) == ("que[i]", "t")


@pytest.mark.parametrize(
    ("neutral", "spelled"),
    [
        ("api::set_flag(api::HardEvent.V_S, 0)", "SetFlag<HardEvent::V_S>(0)"),
        ("add reads x while data_copy at line 3 writes", "Add reads x while DataCopy at line 3 writes"),
        ("add the offsets up, and copy to GM", "add the offsets up, and copy to GM"),
        ("block_len counts bytes of my_tensor", "blockLen counts bytes of my_tensor"),
        ("view it with reinterpret_cast(api::uint16)", "view it with ReinterpretCast<uint16_t>()"),
    ],
)
def test_messages_are_spelled_in_cpp(neutral, spelled):
    assert CPP.message(neutral) == spelled


@pytest.mark.parametrize(
    ("error", "note", "fix"),
    [
        ("no matching function for call to 'Mul'", "could not match 'Local<T>' against '_Float16'", "use Muls"),
        (
            "no matching function for call to 'Add'",
            "could not match 'LocalTensor' against 'GlobalTensor'",
            "only in UB",
        ),
        ("no member named 'Enqueue' in 'AscendC::TQue<AscendC::TPosition::VECIN, 2>'", "", "did you mean 'EnQue'?"),
    ],
)
def test_a_first_mistake_gets_its_fix(error, note, fix):
    output = f"k.asc:3:1: error: {error}\nours.h:1:1: note: candidate template ignored: {note}\n"
    assert fix in str(compile_error(output, ["k.asc"]))
