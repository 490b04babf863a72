"""An emulator of the Ascend AI Core that runs kernels in Python or C++, and records what they do."""
