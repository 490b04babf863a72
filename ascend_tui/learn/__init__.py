"""The course: exercises, their lessons, the check, and the learner's progress."""
