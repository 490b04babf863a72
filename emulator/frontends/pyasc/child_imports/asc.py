"""What `import asc` finds in a process that the script spawns. It puts the emulator's module in its own place."""

from emulator.frontends.pyasc.imports import emulate_in_child

emulate_in_child(__name__)
