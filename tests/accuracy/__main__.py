"""`python -m tests.accuracy` runs every case, prints the table of docs/timing.md, and fails if a bar is missed."""

import sys

from emulator.analysis.words import PIPE_NAMES
from tests.accuracy.score import CASES, PIPES, record, row, score, summary, table_row


def main():
    print(row("Case", "Predicted us", "Published us", "Error", *map(PIPE_NAMES.get, PIPES.values())))
    print(row("---", *["--:"] * (3 + len(PIPES))))
    results = []
    for name in CASES:
        results.append(score(name, record(name)))
        print(table_row(results[-1]), flush=True)
    lines = summary(results)
    print()
    for line, met in lines.items():
        print(f"- {line}" if met else f"- {line}: MISSED")
    return 0 if all(lines.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
