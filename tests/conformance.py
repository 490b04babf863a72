"""`make conformance PYASC=<checkout>`: Huawei's tutorials and tests, unchanged and seeded, on the emulator."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Runner


def tutorials(folder):
    """Each must pass its own assertion with no error and no warning."""
    passed = True
    with closing(Runner(spare=True)) as runner:
        for script in sorted(folder.glob("*/*.py")):
            trace = runner.run(Job(script, replayable=False))
            problems = [f"line {each.line}: {each.message}" for each in trace.findings if each.severity != "note"]
            problems += [trace.failure.message] if trace.failure else [] if trace.launches else ["nothing was launched"]
            print(f"{script.parent.name}: {'; '.join(problems) or 'passed'}", flush=True)
            passed &= not problems
    return passed


def cases(folder):
    """Nothing is written to the checkout."""
    options = ["--ascend", "-q", "--import-mode=importlib", "-p", "no:cacheprovider", "--rootdir", folder]
    with tempfile.TemporaryDirectory() as elsewhere:
        statuses = [
            subprocess.call([sys.executable, "-m", "pytest", *options, folder / group], cwd=elsewhere)
            for group in ("kernels", "generalization")
        ]
    return not any(statuses)


def main(checkout):
    python = Path(checkout).resolve() / "python"
    if not checkout or not (python / "tutorials").is_dir():
        sys.exit("usage: make conformance PYASC=<a checkout of hicann/pyasc>")
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    return 0 if tutorials(python / "tutorials") & cases(python / "test") else 1


if __name__ == "__main__":
    sys.exit(main("".join(sys.argv[1:2])))
