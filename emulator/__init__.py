"""An emulator of the Ascend AI Core that runs pyasc scripts and records what they do."""
