"""`ascend-tui new`: writes a kernel to start from."""

import argparse
import os
import shlex
from pathlib import Path

from ascend_tui.tuning.scaffold import new, new_project
from ascend_tui.views.safe_text import safe


def main(options: argparse.Namespace) -> int:
    output = Path(options.output) if options.output else None
    if output and options.output.endswith(os.sep) and options.template.partition("::")[0].lower().endswith(".json"):
        path = new_project(options.template, output)
        print(safe(f"Wrote a C++ operator project in {options.output}: op_host/, op_kernel/ and {path.name}."))
        print(safe(f"Open it with: ascend-tui {shlex.quote(str(path))}"))
        return 0
    path = new(options.template, output)
    print(safe(f"Wrote {path}. Open it with: ascend-tui {shlex.quote(str(path))}"))
    return 0
