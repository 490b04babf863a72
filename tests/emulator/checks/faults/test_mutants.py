"""Break the gallery in every small way. Each mutant is reported, or the reference finds nothing wrong with it."""

import ast
import copy

import pytest

from tests.emulator.checks.faults.reference import problems
from tests.support import KERNELS, run_source, serious

SYNCS = {"enque", "free_tensor", "set_flag", "wait_flag", "pipe_barrier", "cross_core_set_flag", "cross_core_wait_flag"}
SMALL = {
    "add": {"CORES": "2", "TILE": "256", "TOTAL": "2048"},
    "add_tail": {"CORES": "2", "TILE": "256", "TOTAL": "1803"},
    "binary_ops": {"CORES": "2", "TILE": "256", "TOTAL": "2048"},
    "class_style": {"CORES": "2", "TILE": "256", "TOTAL": "1920"},
    "flash_attention": {"QUERIES": "128", "KEYS": "192"},
    "hello": {},
    "matmul_basic": {"CORES": "2", "BASE_M": "32", "BASE_N": "32", "BASE_K": "32", "M": "64", "N": "64", "K": "96"},
    "matmul_fused": {"CORES": "2", "BASE_M": "32", "BASE_N": "32", "M": "128", "N": "64", "K": "32"},
    "prelu_scalar": {"TILE": "16", "TOTAL": "128"},
    "prelu_vector": {},
    "rmsnorm": {"CORES": "2", "ROWS": "6", "HIDDEN": "256"},
    "rope": {"CORES": "2", "TOKENS": "6", "HEADS": "2"},
    "sinh": {"CORES": "2", "TILE": "256", "TOTAL": "2048"},
    "softmax": {"CORES": "2", "ROWS": "48"},
    "strided_abs": {},
}


def called(node):
    return getattr(node.func, "attr", None) if isinstance(node, ast.Call) else None


def mutate(node):
    """Change a node in place, and say how; or return None."""
    if isinstance(node, ast.Expr) and called(node.value) in SYNCS:
        what, node.value = f"drop {called(node.value)}", ast.Constant(None)
        return what
    if called(node) == "init_buffer":
        sized = node.keywords[-1] if node.keywords else None
        halved = ast.BinOp(sized.value if sized else node.args[-1], ast.FloorDiv(), ast.Constant(2))
        if sized:
            sized.value = halved
        else:
            node.args[-1] = halved
        return "halve a buffer"
    if isinstance(node, ast.Slice) and node.lower and not node.upper:
        node.lower = ast.BinOp(node.lower, ast.Add(), ast.Constant(16))
        return "shift an offset"
    return None


def mutants(name):
    tree = ast.parse((KERNELS / f"{name}.py").read_text(encoding="utf-8"))
    for index, node in enumerate(ast.walk(tree)):
        if isinstance(node, ast.Expr | ast.Call | ast.Slice) and mutate(copy.deepcopy(node)):
            mutant = copy.deepcopy(tree)
            what = mutate(list(ast.walk(mutant))[index])
            yield f"{what} at line {node.lineno}", ast.unparse(mutant)


@pytest.mark.parametrize("name", SMALL)
def test_the_reference_passes_the_original(name):
    trace = run_source((KERNELS / f"{name}.py").read_text(encoding="utf-8"), constants=SMALL[name], replayable=False)
    assert trace.ok
    assert problems(trace) == set()


@pytest.mark.parametrize("name", SMALL)
def test_each_mutant_is_reported_or_harmless(name):
    reported = 0
    for what, source in mutants(name):
        trace = run_source(source, constants=SMALL[name], replayable=False)
        codes = set(serious(trace))
        if not codes:
            assert problems(trace) == set(), what
        elif codes <= {"race", "cross-core-race"}:
            assert codes <= problems(trace), what
        reported += bool(codes)
    assert reported
