"""Checks on what the real pyasc would refuse or miscompile. `function_checker` runs the others."""
