import pytest

from ascend_tui.editing.definition import find_definition

TEXTS = {
    "k.py": """\
from ops import work as scale
TILE = 8
class Op:
    def __init__(self, n):
        self.length = n
    def run(self, TILE):
        for i in range(TILE):
            scale(i, self.length, n=1)
def main():
    Op(TILE).run(2)
""",
    "ops.py": "import asc\n\ndef work(i, length): ...\n",
    "k.asc": """\
#include "common/tiles.h"
// void Compute(int i) {
class Op {
    __aicore__ inline void Process(int count) {
        for (int i = 0; i < count; i++) {
            LocalTensor<half> x = queue.DeQue<half>();
            Compute(i, x, TILE);
        }
    }
    __aicore__ inline void Compute(int i, LocalTensor<half>& x) {
        return Twice(x, i);
    }
    TQue<TPosition::VECIN, 1> other, queue;
};
""",
    "/x/tiles.h": "#pragma once\n#define TILE 8\ntemplate <typename T>\nvoid Twice(T x, int i)\n{\n}\n",
}


@pytest.mark.parametrize(
    ("file", "line", "word", "expected"),
    [
        ("k.py", 7, "TILE", ("k.py", 6)),
        ("k.py", 10, "TILE", ("k.py", 2)),
        ("k.py", 8, "i,", ("k.py", 7)),
        ("k.py", 8, "length", ("k.py", 5)),
        ("k.py", 10, "run", ("k.py", 6)),
        ("k.py", 8, "scale", ("ops.py", 3)),
        ("k.py", 7, "range", None),
        ("k.asc", 1, "tiles", ("/x/tiles.h", 1)),
        ("k.asc", 7, "Compute", ("k.asc", 10)),
        ("k.asc", 7, "x,", ("k.asc", 6)),
        ("k.asc", 7, "i,", ("k.asc", 5)),
        ("k.asc", 11, "x,", ("k.asc", 10)),
        ("k.asc", 6, "queue", ("k.asc", 13)),
        ("k.asc", 7, "TILE", ("/x/tiles.h", 2)),
        ("k.asc", 11, "Twice", ("/x/tiles.h", 4)),
        ("k.asc", 6, "DeQue", None),
    ],
)
def test_definitions(file, line, word, expected):
    assert find_definition(TEXTS, file, line, TEXTS[file].split("\n")[line - 1].index(word)) == expected
