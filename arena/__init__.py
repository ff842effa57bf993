"""Which model writes the best critiques, and can the judge that says so be trusted?"""

from typing import TYPE_CHECKING

from arena._core.errors import ArenaError
from arena._core.version import VERSION as _VERSION

if TYPE_CHECKING:
    from arena._participants.critic import Critic
    from arena._participants.judge import Judge
    from arena._participants.scorer import Scorer
    from arena._report.plan import plan
    from arena._report.report import Report
    from arena._study import Study, analyze

__all__ = ["ArenaError", "Critic", "Judge", "Report", "Scorer", "Study", "analyze", "plan"]
__version__ = _VERSION

_MODULES = {
    "Critic": "_participants.critic",
    "Judge": "_participants.judge",
    "Scorer": "_participants.scorer",
    "Report": "_report.report",
    "plan": "_report.plan",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `arena --help` does not wait for pandas.
        if name not in __all__:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        import importlib

        return getattr(importlib.import_module(f"arena.{_MODULES.get(name, '_study')}"), name)

    def __dir__() -> list[str]:
        return __all__
