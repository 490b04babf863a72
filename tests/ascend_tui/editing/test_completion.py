import pytest

from ascend_tui.editing.completion import call_signatures, complete

PYTHON = """
inbox, pool = asc.TQue(asc.TPosition.VECIN, 1), asc.TBuf()
a = inbox.deque(asc.half)
def f(source: asc.GlobalTensor): ...
"""
CPP = (
    "using namespace AscendC;\nTQue<TPosition::VECIN, 2> first, inbox;\nAscendC::LocalTensor<half> a = f();\nTPipe* p;"
)


def names(line, cpp=False):
    return [each.name for each in complete(line, CPP if cpp else PYTHON, cpp)]


@pytest.mark.parametrize(
    ("line", "cpp", "offered", "not_offered"),
    [
        ("    inbox.", False, "alloc_tensor", "get_value"),
        ("self.pool.", False, "get_with_offset", "set_value"),
        ("x = a[8:].", False, "reinterpret_cast", "snapshot"),
        ("source.", False, "set_global_buffer", "enque"),
        ("out_queue.", False, "free_tensor", "set_value"),
        ("unknown.en", False, "enque", "end"),
        ("asc.adv.si", False, "sinh", "sub"),
        ("asc.HardEvent.MTE2_", False, "MTE2_V", "V_MTE2"),
        ("this->inbox.", True, "AllocTensor", "alloc_tensor"),
        ("a[8].", True, "GetValue", "EnQue"),
        ("p->", True, "InitBuffer", "EnQue"),
        ("AscendC::DataC", True, "DataCopyPad", "Duplicate"),
        ("    DataC", True, "DataCopyParams", "Duplicate"),
        ("AscendC::HardEvent::", True, "MTE2_V", "Add"),
    ],
)
def test_what_is_offered(line, cpp, offered, not_offered):
    assert offered in names(line, cpp) and not_offered not in names(line, cpp)


@pytest.mark.parametrize(("line", "cpp"), [("np.ar", False), ("# asc.", False), ("x = 1.", False), ("// Add", True)])
def test_where_nothing_is_offered(line, cpp):
    assert names(line, cpp) == []


@pytest.mark.parametrize(("line", "cpp"), [("asc.", False), ("unknown.ge", False), ("AscendC::", True)])
def test_nothing_comes_twice(line, cpp):
    found = complete(line, "", cpp)
    assert len(found) == len({each.name for each in found}) > 3
    assert all(len(each.signatures) == len(set(each.signatures)) for each in found)


def test_the_open_call_shows_its_forms():
    assert "data_copy(dst, src, count)" in call_signatures("asc.data_copy(a, x[f(1):],\n ")
    assert "DataCopy(dst, src, count)" in call_signatures("AscendC::DataCopy(a, ", cpp=True)
    assert call_signatures("inbox.AllocTensor<half>(", CPP, cpp=True)[0].startswith("AllocTensor(")
