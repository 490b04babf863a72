"""`ascend-tui new`: writes a kernel to start from."""

import argparse
import shlex

from ascend_tui.tuning.scaffold import new
from ascend_tui.views.safe_text import safe


def main(options: argparse.Namespace) -> int:
    path = new(options.template, options.output)
    print(safe(f"Wrote {path}. Open it with: ascend-tui {shlex.quote(str(path))}"))
    return 0
