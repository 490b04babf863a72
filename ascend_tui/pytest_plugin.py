"""`pytest --ascend`. pytest loads this file in every session, so without the flag it imports and does nothing."""

from contextlib import ExitStack

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ascend", "pyasc kernels on the ascend-tui emulator")
    group.addoption("--ascend", action="store_true", help="run pyasc kernels on the emulator, and sum up its findings")
    group.addoption("--ascend-strict", action="store_true", help="the same, and fail a test on any error or warning")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest may import asc already."""
    options = early_config.known_args_namespace
    if options.ascend or options.ascend_strict:
        from ascend_tui.pytest_session import Session

        stack = ExitStack()
        early_config.add_cleanup(stack.close)
        early_config.pluginmanager.register(Session(stack, strict=options.ascend_strict), "ascend-session")
