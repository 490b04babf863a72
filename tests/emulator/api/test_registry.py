import inspect

from emulator.api import adv, cube, matmul, vector
from emulator.api.registry import ENTRIES, find
from emulator.frontends.pyasc import asc
from emulator.isa.vector.functions import FUNCTIONS
from emulator.isa.vector.ops import VECTOR_OPS


def test_every_call_of_the_api_is_in_the_registry():
    registered = {entry.target for entry in ENTRIES.values()}
    for module in (adv, cube, matmul, vector, asc):
        calls = [call for call in vars(module).values() if inspect.isfunction(call)]
        assert [
            call
            for call in calls
            if call.__module__.startswith("emulator.api")
            and inspect.unwrap(call) not in map(inspect.unwrap, registered)
        ] == []


def test_every_row_of_a_table_is_a_call():
    assert {*VECTOR_OPS, *(f"adv.{name}" for name in FUNCTIONS)} <= ENTRIES.keys()


def test_python_has_every_call():
    modules = {"": asc, "adv": asc.adv}
    for entry in ENTRIES.values():
        if entry.module in modules and not entry.owner:
            assert entry.name in modules[entry.module].__all__


def test_a_name_is_found_in_either_language():
    assert find("DataCopyPad") == find("data_copy_pad") == [ENTRIES["data_copy_pad"]]
    assert [entry.key for entry in find("Exp")] == ["exp", "adv.exp"]
    assert [entry.cpp for entry in find("enque")] == ["EnQue"]
