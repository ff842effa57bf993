"""From an address to its page. To add one, write a module in `views`, and list it here."""

import traceback
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from arena._core.errors import ArenaError, UsageError
from arena._web.results.messages import Answer, is_quick
from arena._web.results.query import NotFound, Query
from arena._web.results.snapshots import Snapshot, Snapshots
from arena._web.results.views import critic, examples, explorer, items, judges, live, overview
from arena._web.results.visit import Visit, problem

PAGES: dict[str, Callable[[Visit], Answer]] = {
    "overview": overview.show,
    "report": overview.save,
    "explore": explorer.show,
    "csv": explorer.save,
    "critic": critic.show,
    "items": items.show_list,
    "item": items.show_one,
    "judges": judges.show,
    "twins": judges.show_twins,
    "errors": examples.show_errors,
    "misses": examples.show_misses,
    "live": live.show,
}
#: These depend on nothing but the snapshot, and take long enough to be worth keeping.
_KEPT = ("overview", "report", "critic", "judges", "misses")
_MOST_KEPT = 32


class Pages:
    """One thread may ask for quick views while another asks for the rest."""

    def __init__(self, study: Path) -> None:
        self._snapshots = Snapshots(study)

    def answer(self, address: str) -> Answer:
        try:
            query = Query.read(address)
            if query.view not in PAGES:
                raise NotFound(f'There is no view "{query.view}".')
            return self._made(query)
        except UsageError as error:
            return problem(400, "This address cannot be read", str(error))
        except NotFound as error:
            return problem(404, "Not found", str(error))
        except ArenaError as error:
            return problem(503, "The study cannot be shown", str(error))
        except Exception:
            traceback.print_exc()
            return problem(500, "The page could not be made", "The server's terminal shows why.")

    def _made(self, query: Query) -> Answer:
        if query.view in _KEPT:
            return self._snapshots.current().once(_keeper)(query)
        show = PAGES[query.view]
        if is_quick(query.view):
            try:
                return show(Visit(self._snapshots.recent(), query))
            except NotFound:
                pass  # it may have arrived since
        return show(Visit(self._snapshots.current(), query))


def _keeper(snapshot: Snapshot) -> Callable[[Query], Answer]:
    return lru_cache(_MOST_KEPT)(lambda query: PAGES[query.view](Visit(snapshot, query)))
