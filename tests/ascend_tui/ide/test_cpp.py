"""The IDE on a C++ program with a header of its own."""

import pytest

from ascend_tui.runner.job import Job
from screenshots.user import opened

pytest.importorskip("ziglang")

HEADER = """\
// 缩放
class Scale {
public:
    __aicore__ inline void Run(float factor)
    {
        AscendC::LocalTensor<float> row(AscendC::TPosition::VECCALC, 0, length);
        AscendC::Duplicate(row, factor, length);
    }
    int length = 64, forgotten;
};
"""
PROGRAM = """\
#include "acl/acl.h"
#include "kernel_operator.h"
#include "scale.h"
__global__ __vector__ void scale()
{
    AscendC::PipeBarrier<PIPE_ALL>();
    Scale op;
    op.Run(2.0f);
}
int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    scale<<<1, nullptr, nullptr>>>();
    aclrtSynchronizeStream(nullptr);
    return 0;
}
"""


def as_saved_on_windows(text):
    return text.replace("\n", "\r\n").encode("gbk")


async def test_stepping_into_a_header_editing_it_and_a_compile_error(script):
    program, header = script.with_name("k.asc"), script.with_name("scale.h")
    program.write_text(PROGRAM)
    header.write_bytes(as_saved_on_windows(HEADER))
    async with opened(Job(program)) as user:
        await user.press("s")
        assert "Source · scale.h" in user.screen and "Duplicate(row" in user.current_line
        assert "scale › Run › Duplicate" in user.screen
        await user.press("4")
        assert user.screen.rindex(" factor ") < user.screen.rindex(" this ")
        assert any("forgotten" in row and "uninitialised" in row for row in user.rows)
        await user.press("Z")
        assert "Queues ·" not in user.screen and "Pipeline" in user.screen
        await user.press("Z")
        assert "Queues" in user.screen
        await user.command("this->length > 8 && !(length < 2.0f) && row[63] == factor")
        assert "= True" in user.screen
        await user.press("e", "end", "backspace", "ctrl+s")
        await user.settle()
        assert header.read_bytes() == as_saved_on_windows(HEADER.replace("factor, length);", "factor, length)"))
        assert "scale.h:7: error" in user.screen and "stale" in user.status and "7✗" in user.current_line
        await user.press("ctrl+z", "escape")
        await user.rerun_by(lambda: header.write_bytes(as_saved_on_windows(HEADER)))
        assert "stale" not in user.status and "Duplicate(row" in user.current_line
        await user.rerun_by(lambda: program.write_text(PROGRAM.replace("return 0", "return 1")))
        assert "exited with status 1" in user.screen and "stale" not in user.status  # A wrong result is to be debugged.
