"""Imports some of the user's modules from other text than their files hold, as `--set` asks."""

import io
import linecache
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType


class TextLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, text: str) -> None:
        super().__init__(name, path)
        self.text = text

    def get_code(self, fullname: str) -> CodeType:
        linecache.cache[self.path] = len(self.text), None, io.StringIO(self.text).readlines(), self.path
        return compile(self.text, self.path, "exec", dont_inherit=True)


class TextFinder(MetaPathFinder):
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if self.texts else None
        if spec and spec.origin and (text := self.texts.get(os.path.realpath(spec.origin))) is not None:
            spec.loader = TextLoader(name, spec.origin, text)
            return spec
        return None


@contextmanager
def modules_from(texts: Mapping[str, str]) -> Iterator[None]:
    """`texts` are by real path."""
    sys.meta_path.insert(0, finder := TextFinder(texts))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
