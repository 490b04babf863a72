"""`make bench`: each figure as a ratio to its baseline, both measured now. Arguments choose rows by their words."""

import os
import sys
import tempfile

from tests.benchmarks import commands, ide

US, MS, MB = ("µs", 1e6), ("ms", 1e3), ("MB", 1e-6)
# What is measured, against what, the most that the ratio may be, and the unit.
MEASURES = [
    ("A tile of the add", "Triton's interpreter", 0.083, US, commands.tile),
    ("A tile, timed around the launch", "Triton's interpreter", 0.083, US, commands.launch),
    ("A tile, with no C compiler", "the same with one", None, US, commands.uncompiled),
    ("A tile, recorded for the IDE", "the same under `run`", 1.25, US, commands.recording),
    ("A tiny launch on one core", "Triton's interpreter", None, US, commands.tiny_launch(1)),
    ("A tiny launch on eight cores", "Triton's interpreter", None, US, commands.tiny_launch(8)),
    ("The whole `run` of 8,192 tiles", "Triton's whole script", None, MS, commands.whole_command),
    ("20,480 tiles", "2,048 tiles", 11, MS, commands.scaling),
    ("Memory at 81,920 tiles", "8,192 tiles", 11, MB, commands.memory_scaling),
    ("Peak memory at 81,920 tiles", "3 x the arrays + 250 B a step", 1, MB, commands.memory),
    ("1024³ float16 Matmul", "numpy's float32 product", 15, MS, commands.matmul),
    ("4096 x 7168 x 7168 int8 Matmul", "numpy's float32 product", 15, MS, commands.large_matmul),
    ("That int8 Matmul with `--sample 2`", "all 24 blocks", 0.2, MS, commands.sample),
    ("A tile in C++", "the same in Python", 1, US, commands.in_cpp()),
    ("A tile in C++, with its variables", "the same in Python", 1, US, commands.in_cpp("-b", "finding")),
    ("Save to new chart in C++", "the same in Python", 3, MS, ide.save_in_cpp),
    ("Save to new chart", "a cold `run`", 1, MS, ide.save),
    ("Save to new chart, with torch", "a cold `run`", 0.3, MS, ide.save_with_torch),
    ("A step, in a million", "the same in add.py", 2, MS, ide.key("step")),
    ("A step back, in a million", "the same in add.py", 2, MS, ide.key("back")),
    ("A zoom, in a million", "the same in add.py", 2, MS, ide.key("zoom")),
    ("Start to first paint", "an empty Textual app", 2, MS, ide.first_paint),
    ("Start to first chart", "an empty Textual app", None, MS, ide.first_chart),
]

with tempfile.TemporaryDirectory() as state:
    os.environ |= {"XDG_STATE_HOME": state, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    print("| Measure | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    for name, baseline, most, (unit, scale), measure in MEASURES:
        if any(word in name for word in sys.argv[1:] or [""]):
            ours, theirs = measure()
            target = "none" if most is None else f"at most {most}" + ("" if ours / theirs <= most else ": missed")
            print(
                f"| {name} | {ours * scale:,.0f} {unit} | {theirs * scale:,.0f} {unit}, {baseline}"
                f" | {ours / theirs:.2f} | {target} |",
                flush=True,
            )
