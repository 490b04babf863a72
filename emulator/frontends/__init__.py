"""The kernel languages. Each binds its spelling to `emulator.api`."""
