"""The version of a function that has no file in the study, such as a lambda or one from a notebook.

It follows the function's code, the functions of the same module that it calls, and the plain values and
tables that they read. It leaves out names and line numbers, values that the code itself changes (a counter,
a log or a cache), and the insides of other objects, such as a loaded model.
"""

import dis
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType

import numpy as np
import pandas as pd

from arena._core.records import fingerprint

_PLAIN = (str, bytes, int, float, complex, type(None), range, PurePath)
_ADDING = ("add", "append", "appendleft", "extend", "insert", "setdefault", "update")
_CHANGING_METHODS = (*_ADDING, "clear", "discard", "pop", "popleft", "remove")
_STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
_NAMED_LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR")


def live_version(function: Callable[..., object]) -> str:
    first = _Describer(function, changed=set())
    first.describe(function)  # finds all that is changed, whichever function changes it
    return fingerprint({"code": _Describer(function, first.changed).describe(function)})


class _Describer:
    def __init__(self, function: object, changed: set[str]) -> None:
        self.changed = changed
        self._modules = {getattr(getattr(function, "func", function), "__module__", None)}
        self._seen: dict[int, object] = {}  # holds each value, so that its id is not used again

    def describe(self, value: object) -> object:
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, re.Pattern):
            return [repr(value.pattern), value.flags]
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, self.describe(value.co_consts)]
        if isinstance(value, tuple):
            return [self.describe(part) for part in value]
        if isinstance(value, set | frozenset):
            return sorted(repr(self.describe(part)) for part in value)
        if id(value) in self._seen:
            return "seen"
        self._seen[id(value)] = value
        return self._describe_once(value)

    def _describe_once(self, value: object) -> object:
        if isinstance(value, list):
            return self.describe(tuple(value))
        if isinstance(value, dict):
            return self.describe(tuple(value.items()))
        if isinstance(value, np.ndarray | np.generic):
            return self.describe(value.tolist())
        if isinstance(value, pd.DataFrame | pd.Series):
            return value.to_csv()
        if isinstance(value, partial):
            return self.describe((value.func, value.args, value.keywords))
        if isinstance(value, MethodType):
            return self.describe((value.__func__, value.__self__))
        if isinstance(value, ModuleType):
            return value.__name__
        if getattr(value, "__module__", None) not in self._modules:
            return getattr(value, "__qualname__", type(value).__qualname__)
        if isinstance(value, FunctionType):
            return self._describe_function(value)
        if hasattr(value, "__wrapped__"):
            return self.describe(value.__wrapped__)
        owner = value if isinstance(value, type) else type(value)
        methods = self.describe(tuple(filter(inspect.isfunction, vars(owner).values())))
        return [methods, self._unchanged({} if owner is value else getattr(value, "__dict__", {}))]

    def _describe_function(self, function: FunctionType) -> object:
        read: dict[str, object] = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                read[name] = cell.cell_contents
        # A decorator from another module holds the function that it wraps.
        self._modules |= {value.__module__ for value in read.values() if isinstance(value, FunctionType)}
        for code in _nested(function.__code__):
            steps = list(dis.get_instructions(code))
            self.changed.update(_changed_names(steps))
            names = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
            read |= {name: function.__globals__[name] for name in names if name in function.__globals__}
        own = self.describe((function.__code__, function.__defaults__, function.__kwdefaults__))
        return [own, self._unchanged(read)]

    def _unchanged(self, values: dict[str, object]) -> object:
        return self.describe(tuple(value for name, value in values.items() if name not in self.changed))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _changed_names(steps: list[dis.Instruction]) -> Iterator[str]:
    """The names in `x = ...` of a global, `x.append(...)`, `x[key] = ...` and `x[key] += ...`."""
    stored_into = {
        (step.positions.lineno, step.positions.col_offset)
        for step in steps
        if step.opname == "STORE_SUBSCR" and step.positions
    }
    for step, following in pairwise(steps):
        calls_method = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
        changed_by_call = calls_method and following.argval in _CHANGING_METHODS
        place = step.positions and (step.positions.lineno, step.positions.col_offset)
        changed = step.opname in _NAMED_LOADS and (changed_by_call or place in stored_into)
        if changed or step.opname in _STORES:
            yield step.argval
