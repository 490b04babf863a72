"""An emulator of the Ascend AI Core that runs kernels in Python or C++, and records what they do."""

from emulator.compiled import use_if_built

use_if_built()
