"""A user's own function: one from a file, whose code runs only when there is work, or one given in Python."""

import ast
import asyncio
import copy
import inspect
import math
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import cached_property
from importlib.util import decode_source
from numbers import Real
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from arena._core.errors import ArenaError, did_you_mean
from arena._core.records import fingerprint
from arena._models.call import CallError
from arena._participants.case import Row
from arena._participants.model import StudyContext
from arena._scorers.sample import Sample


class ItemView(SimpleNamespace):
    """What a function is given: the item's columns, as `item.answer` or as `item["answer"]`."""

    def __getitem__(self, column: str) -> Any:
        return vars(self)[column]

    def __contains__(self, column: str) -> bool:
        return column in vars(self)

    def get(self, column: str, default: Any = None) -> Any:
        return vars(self).get(column, default)

    def keys(self) -> list[str]:
        return list(vars(self))


class Function:
    def __init__(
        self, given: str | Callable[..., object], label: str, study: StudyContext, concurrency: int = 1
    ) -> None:
        """`given` is the function, or its address as "file.py:name"."""
        self._threads = ThreadPoolExecutor(concurrency, "arena-functions")
        self._source: _InFile | Callable[..., object]
        if callable(given):
            from arena._participants.live_version import live_version

            self._source, self.version = given, live_version(given)
            return
        try:
            self._source = _InFile(study.path or Path.cwd(), given)
        except ArenaError as error:
            raise ArenaError(f"{study.place(label)}: {error}") from None
        self.version = self._source.version

    async def of_item(self, item: Row, *texts: str) -> object:
        view = ItemView(**item)
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._call, view, *texts)

    def of_sample(self, sample: Sample) -> float:
        import numpy as np

        result = self._call(sample)
        try:
            number = float(result) if isinstance(result, Real | Decimal | np.bool_) else math.nan
        except (OverflowError, ValueError) as error:
            raise CallError(f"The function's result is no usable number: {error!r}") from None
        if not math.isfinite(number):
            raise CallError(f"The function returned {result!r:.60}, not a finite number.")
        return number

    def _call(self, first: object, *texts: str) -> object:
        source = self._source
        function = source.loaded if isinstance(source, _InFile) else source
        try:
            result = function(copy.deepcopy(first), *texts)  # other participants share the item
            return asyncio.run(result) if inspect.iscoroutine(result) else result
        except BaseException as error:  # this is not the main thread, so it cannot be Ctrl-C
            if isinstance(source, _InFile):
                raise CallError(_describe(error, str(source.path), source.file)) from None
            path = getattr(getattr(function, "__code__", None), "co_filename", "")
            raise CallError(_describe(error, path, Path(path).name or "The function")) from None


class _InFile:
    def __init__(self, study: Path, address: str) -> None:
        self.file, _, self._name = address.rpartition(":")
        self.path = (study / self.file).resolve()
        if not self.path.is_relative_to(study.resolve()) or not self.path.is_file():
            raise ArenaError(f"there is no file {self.file} in the study. Put it in {study}.")
        try:
            self._source = decode_source(self.path.read_bytes())
            self._tree = ast.parse(self._source, self.path)
        except (SyntaxError, ValueError) as error:
            line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
            raise ArenaError(
                f"{self.file}{line} is not valid Python: {getattr(error, 'msg', error)}."
            ) from None

    @cached_property
    def version(self) -> str:
        """A hash of the file's code, without the undecorated functions that this one cannot reach."""
        plain = [
            node for node in self._tree.body if isinstance(node, ast.FunctionDef) and not node.decorator_list
        ]
        unreached = [node for node in plain if node.name != self._name]
        while True:
            reached = [node for node in self._tree.body if node not in unreached]
            names = {node.id for top in reached for node in ast.walk(top) if isinstance(node, ast.Name)}
            still = [node for node in unreached if node.name not in names]
            if still == unreached:
                break
            unreached = still
        if names & {"globals", "vars", "eval", "getattr"}:  # these reach a function without naming it
            reached = self._tree.body
        code = [
            ast.get_source_segment(self._source, node)
            for top in reached
            for node in (*getattr(top, "decorator_list", ()), top)
        ]
        return fingerprint({"name": self._name, "code": code})

    @cached_property
    def loaded(self) -> Callable[..., object]:
        # Compiled here, not imported: Python's cache misses an edit of equal length within one second.
        module = ModuleType(f"arena_scorer_{self.version}")
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module  # where dataclasses look for it
        try:
            exec(compile(self._tree, self.path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise ArenaError(
                f"{_describe(error, str(self.path), self.file)}. Fix the file, then run again."
            ) from None
        known: dict[str, Callable[..., object]] = {
            name: value for name, value in vars(module).items() if callable(value)
        }
        if self._name not in known:
            raise ArenaError(f'{self.file} has no function "{self._name}". {did_you_mean(self._name, known)}')
        return known[self._name]


def _describe(error: BaseException, path: str, name: str) -> str:
    """An exception in one line, with its last line in the file at `path`."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == path]
    return f"{name}{''.join(lines[-1:])}: {traceback.format_exception_only(error)[0].strip()}"
