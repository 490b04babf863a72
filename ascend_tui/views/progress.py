"""How a run is getting on, in words."""

import os

from ascend_tui.runner.runner import Progress
from ascend_tui.views.findings import counted
from ascend_tui.views.safe_text import safe


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"


def progress_words(progress: Progress | None, seconds: float) -> str:
    """As in `running 12 s, 40%, about 18 s left, add.py:24, 310,000 steps`. The share is that of the launch."""
    if progress and progress.setting_up:
        return progress.setting_up
    words = [f"running {duration(seconds)}"]
    if progress and progress.share is not None:
        launch = f" of launch {progress.launch}" * (progress.launch > 1)
        words += f"{progress.share:.0%}{launch}", f"about {duration(max(1, progress.seconds_left))} left"
    if progress and progress.line:
        words.append(f"{safe(os.path.basename(progress.file))}:{progress.line}")
    if progress and progress.steps:
        words.append(counted(progress.steps, "step"))
    return ", ".join(words)
