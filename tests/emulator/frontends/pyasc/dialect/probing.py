"""Small kernels, each with what it computes and our findings on it. They also go through the real pyasc.

A probe in probes/*.txt starts with `=== name -> values`. Then come top-level code and `---`, if it needs any, and the
body of a kernel with `n = 5`, `f = 1.5` and an int32 GlobalTensor `out`, which must start with the values afterwards.
A comment such as `# not-portable: words` marks a line that gets that finding, with those words in its message or help.
"""

import os
import re
import shutil
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from ascend_tui.runner.job import Job, Limits
from ascend_tui.tuning.lower import lower
from emulator.frontends.lowered.real_pyasc import PYTHON_VARIABLE

needs_pyasc = pytest.mark.skipif(not os.environ.get(PYTHON_VARIABLE), reason=f"{PYTHON_VARIABLE} is not set")
LENGTH = 8
SCRIPT = """import asc
import numpy as np
{top}
{kernel}
result = np.zeros({length}, np.int32)
kernel[1](result, 5, 1.5)
print("result:", *result)
"""
KERNEL = """@asc.jit
def kernel(x, n, f):
    out = asc.GlobalTensor()
    out.set_global_buffer(x)
"""
# Some probes crash the front end, so each gets a process.
DRIVER = """import os, runpy
for index, path in enumerate({paths}):
    if not os.fork():
        try:
            runpy.run_path(path, run_name=f"probe{{index}}")
        finally:
            os._exit(0)
    os.wait()
"""
# Enough of Ascend C to run a kernel that only does scalar work.
HEADER = """#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
#define __global__
#define __aicore__
#define __gm__
inline void set_ffts_base_addr(uint64_t) {}
namespace AscendC {
inline int64_t GetBlockIdx() { return 0; }
inline int64_t GetBlockNum() { return 1; }
template <class T> struct GlobalTensor {
  T* data;
  void SetGlobalBuffer(T* address) { data = address; }
  T GetValue(uint64_t i) { return data[i]; }
  void SetValue(uint64_t i, T value) { data[i] = value; }
  GlobalTensor operator[](uint64_t i) { return {data + i}; }
};
}
"""
MAIN = """
int main(int, char** argv) {{
  void (*kernels[])(int32_t*, int32_t, float, uint64_t*) = {{{kernels}}};
  int32_t out[64] = {{}};
  uint64_t ffts = 0;
  alarm(1);
  kernels[atoi(argv[1])](out, 5, 1.5f, &ffts);
  for (int i = 0; i < {length}; i++) printf("%d ", out[i]);
}}
"""


@dataclass(frozen=True)
class Probe:
    name: str
    source: str
    values: list[int]

    @classmethod
    def of(cls, name, text, values=()):
        top, _, body = f"\n{text}".rpartition("\n---\n")
        kernel = KERNEL + textwrap.indent(body, "    ") if body.strip() else ""
        source = SCRIPT.format(top=top, kernel=kernel, length=LENGTH)
        if future := re.search(r"from __future__ .*\n", source):
            source = future[0] + source.replace(future[0], "")
        return cls(name, source, [*values, *[0] * LENGTH][:LENGTH])

    @property
    def marks(self):
        """The words that each finding must have, by its line and code."""
        lines = enumerate(self.source.splitlines(), 1)
        return {
            (number, code): words
            for number, line in lines
            for code, words in re.findall(r"# ([a-z]+-[a-z]+|miscompiled)(?:: ([^#]*[^# ]))?", line)
        }


def load_probes():
    probes = []
    for path in sorted(Path(__file__).with_name("probes").glob("*.txt")):
        for entry in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            title, _, text = entry.partition("\n")
            name, _, values = title.partition(" ->")
            probes.append(Probe.of(f"{path.stem}: {name}", text, map(int, values.split())))
    return probes


def values_of(trace):
    return [int(value) for value in trace.output.rpartition("result:")[2].split()]


def lower_all(probes, folder):
    """What the real front end makes of each probe. None if it crashes, or refuses one before the launch."""
    paths = [str(folder / f"probe{index}.py") for index in range(len(probes))]
    for probe, path in zip(probes, paths, strict=True):
        Path(path).write_text(probe.source, encoding="utf-8")
    (folder / "driver.py").write_text(DRIVER.format(paths=paths))
    lowering = lower(Job(folder / "driver.py", limits=Limits(seconds=600)))
    assert not lowering.stopped
    lowered = {kernel.file: kernel for kernel in lowering.kernels}
    return {probe.name: lowered.get(path) for probe, path in zip(probes, paths, strict=True)}


def run_lowered(lowered, folder):
    """What the C++ of each scalar kernel computes on this machine. An empty list if it crashes or never ends."""
    if not shutil.which("g++"):
        pytest.skip("g++ is not installed")
    codes = {
        name: kernel.code
        for name, kernel in lowered.items()
        if kernel
        and kernel.code
        and not re.search(r"AscendC::(?!GlobalTensor|GetBlock)|matmul::|\bhalf\b", kernel.code)
    }
    (folder / "kernel_operator.h").write_text(HEADER)
    parts = [
        f"namespace p{index} {{\n{code}\n}}".replace('extern "C"', "") for index, code in enumerate(codes.values())
    ]
    kernels = ", ".join(f"p{index}::kernel" for index in range(len(codes)))
    text = "\n".join(['#include "kernel_operator.h"', *parts, MAIN.format(kernels=kernels, length=LENGTH)])
    (folder / "all.cpp").write_text(text)
    subprocess.run(["g++", "-w", "-fwrapv", "-std=c++17", "all.cpp", "-o", "all"], cwd=folder, check=True)
    outputs = (subprocess.run([folder / "all", str(index)], capture_output=True).stdout for index in range(len(codes)))
    return {name: [*map(int, output.split())] for name, output in zip(codes, outputs, strict=True)}
