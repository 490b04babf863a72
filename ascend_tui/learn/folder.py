"""Where the learner's files are. It imports nothing slow, since the IDE asks this of every file that it opens."""

from pathlib import Path

import platformdirs


def course_folder() -> Path:
    return platformdirs.user_data_path("ascend-tui") / "course"
