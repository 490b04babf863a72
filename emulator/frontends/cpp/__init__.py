"""Ascend C++: our headers, the build, and the bridge between the compiled program and `emulator.api`."""
