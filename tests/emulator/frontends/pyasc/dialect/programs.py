"""Random scalar kernels, to hold our findings against the real pyasc on code that nobody chose."""

import random

from tests.emulator.frontends.pyasc.dialect.probing import Probe

NAMES = "abc"
CALLEES = """C = 3
@asc.jit
def pick(p, q):
    r = p + 0
    if q:
        r = p + q
    return r
@asc.jit
def scale(p, k: asc.ConstExpr[int]):
    return p * k
---
"""


class Writer:
    """Every arm runs for some `r`, as the kernel's body is in a loop over it. Findings need the path to run."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.indices = iter(f"i{number}" for number in range(99))

    def value(self, names, depth=1):
        choose = self.random.choice
        if not depth or self.random.random() < 0.3:
            return choose([*names, *names, "n", "1", "C"])
        a, b = self.value(names, depth - 1), self.value(names, depth - 1)
        forms = [f"({a} + {b})"] * 6 + [f"({a} - {b})", f"({a} // 2)", f"({a} if {self.condition(names)} else {b})"]
        forms += [f"asc.number({choose('012')}, asc.int32)", f"pick({a}, {b})", f"scale({a}, {choose('2223')})"]
        return choose([*forms, f"(n + ({a} > {b}))"])

    def condition(self, names):
        return self.random.choice(["r > 0", "r == 1", "C > 2", "C > 5", "r > 0 and n > 1", self.random.choice(names)])

    def block(self, names, depth):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            kind = self.random.choice(["set"] * 4 + ["store"] * 2 + ["if", "else", "for", "static"] * bool(depth))
            if kind == "set":
                lines.append(f"{self.random.choice(NAMES)} = {self.value(names)}")
            elif kind == "store":
                at = self.random.randrange(5)
                lines.append(f"out.set_value({at}, out.get_value({at}) + {self.value(names)})")
            elif kind in ("if", "else"):
                lines += [f"if {self.random.choice(['r > 0', 'r', 'C > 2', 'C > 5'])}:", *self.block(names, depth - 1)]
                lines += ["else:", *self.block(names, depth - 1)] * (kind == "else")
            else:
                index, over = next(self.indices), "range" if kind == "for" else "asc.static_range"
                lines += [f"for {index} in {over}(2):", *self.block([*names, index], depth - 1)]
        return [f"    {line}" for line in lines]

    def kernel(self):
        starts = ["n + 1", "n + r", "r * 2", "asc.number(2, asc.int32)", "asc.number(0, asc.int32)", "n", "2"]
        lines = ["for r in range(2):", *(f"    {name} = {self.random.choice(starts)}" for name in NAMES)]
        lines += self.block([*NAMES], 2) + self.block([*NAMES], 2)
        lines += [f"    out.set_value({at}, out.get_value({at}) + {name})" for at, name in enumerate(NAMES, 5)]
        return "\n".join(lines) + "\n"


def random_probes(seeds):
    return [Probe.of(f"seed {seed}", CALLEES + Writer(seed).kernel()) for seed in seeds]
