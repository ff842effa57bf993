"""The public interface, which the command line uses too. It only connects packages, and loads each late."""

from __future__ import annotations

import dataclasses
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from arena._analysis.options import Crowd, Method, Options, PanelMethod, Swap
from arena._core.errors import ArenaError, UsageError
from arena._core.keywords import checks_keywords
from arena._core.records import CRITIQUES, ITEMS, POOLS, SCORES, TRUTH, VERDICTS, Kind, Table
from arena._core.text import listed
from arena._importers.options import Decimal, ReadOptions

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence

    import pandas as pd

    from arena._core.observations import Observations
    from arena._folder import StudyFolder
    from arena._importers.read import ReadSummary, Source
    from arena._participants.critic import Critic
    from arena._participants.judge import Judge
    from arena._report.report import Report
    from arena._run.result import RunResult
    from arena._run.status import Status
    from arena._run.until import Until
    from arena._scaffold.adding import Functions
    from arena._store.merge.merge import Imported

T = TypeVar("T", Options, ReadOptions)


@checks_keywords
def analyze(
    *sources: Source,
    map: Mapping[str, str | Sequence[str]] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    rater: str | None = None,
    kind: Kind | None = None,
    human: Source | Sequence[Source] = (),
    set: Mapping[str, object] | None = None,
    shuffled: bool = False,
    keep_case: bool = False,
    only_critics: Sequence[str] = (),
    only_raters: Sequence[str] = (),
    where: Mapping[str, object] | None = None,
    by: str | None = None,
    focus: str | None = None,
    anchor: str | None = None,
    method: Method = "bt",
    swap: Swap = "mean",
    style_control: bool = False,
    panel: PanelMethod = "auto",
    crowd: Crowd | None = None,
    anytime: bool = False,
    holdout: float = 0.0,
    bootstrap: int = 0,
    seed: int = 0,
    epsilon: float = 0.1,
    fdr: float = 0.05,
    min_shared: int = 30,
) -> Report:
    """Analyse files, folders, http(s) addresses or DataFrames, with no study, as `arena report FILE` does.

    The options up to `keep_case` are those of `Study.import_files`, and the rest are those of `Study.report`.
    """
    given = dict(locals())
    reading, analysis = _options(ReadOptions, given), _options(Options, given)
    grouping = [name for name in (analysis.by, *analysis.where) if name]
    from arena._importers.read import read

    summaries: list[ReadSummary] = []
    observations = read(sources, reading, summaries.append, grouping=grouping)
    notes = [summary.text for summary in summaries if not summary.plain]
    from arena._report.report import Report  # last: the command line loads it while the files are read

    return Report(
        observations,
        _for(observations, analysis),
        title=_title([*sources, *reading.human_sources]),
        reading_notes=notes,
    )


class Study:
    """A folder with arena.toml, prompts/ and the study's database. Get one from `open` or `create`."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._functions: Functions = {}

    def __repr__(self) -> str:
        return f"Study.open({str(self.path)!r})"

    @classmethod
    def open(cls, path: str | os.PathLike[str] = ".") -> Study:
        from arena._folder import StudyFolder

        return cls(StudyFolder(path))

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        *,
        critic: str | Sequence[str] = (),
        judge: str | Sequence[str] = (),
        template: str = "critiques",
    ) -> Study:
        """As `arena init`. Each critic or judge is a model's name, or "NAME=MODEL"."""
        from arena._folder import StudyFolder
        from arena._participants.critic import Critic
        from arena._participants.judge import Judge
        from arena._scaffold.adding import model_names
        from arena._scaffold.starter import sections_for, starter_config

        critics = sections_for(Critic, model_names("critic", critic))
        judges = sections_for(Judge, model_names("judge", judge), template)
        return cls(StudyFolder.create(path, starter_config(template, critics, judges)))

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def items(self) -> pd.DataFrame:
        """The questions and answers, with the other columns that they came with."""
        return self._frame(ITEMS)

    @property
    def critiques(self) -> pd.DataFrame:
        """A row for each critique. One whose `status` is not "ok" is a failure, and has no text."""
        return self._frame(CRITIQUES)

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row for each judge's verdict in each order, and for each person's vote."""
        return self._frame(VERDICTS)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each score that a judge, scorer or person gave a critique."""
        return self._frame(SCORES)

    @checks_keywords
    def import_files(
        self,
        *sources: Source,
        map: Mapping[str, str | Sequence[str]] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        decimal: Decimal | None = None,
        rater: str | None = None,
        kind: Kind | None = None,
        human: Source | Sequence[Source] = (),
        set: Mapping[str, object] | None = None,
        shuffled: bool = False,
        keep_case: bool = False,
    ) -> Imported:
        """As `arena import`: add files, folders, http(s) addresses or DataFrames. Known rows are skipped.

        Args:
            map: From a field to the column that holds it, such as {"question": "Task"}.
            encoding: The text encoding, if it is not detected.
            sheet: The one sheet of a workbook to read.
            decimal: The decimal mark, if it is not detected.
            rater: The rater of files that have no rater column.
            kind: What the raters are.
            human: Further files, whose raters are people.
            set: Columns to give every item, such as {"source": "gsm8k"}.
            shuffled: The order in which each pair was shown was random, and the files do not record it.
            keep_case: Names that differ only in case or spacing are different critics or raters.
        """
        reading = _options(ReadOptions, locals())
        from arena._importers.into_study import import_sources

        folder = self._reloaded()
        answers, criteria = folder.config.compare == "answers", folder.config.criteria
        return import_sources(folder.database, sources, reading, answers=answers, criteria=criteria)

    def add_critic(
        self, name: str, model: str | Critic | Callable[..., object] | None = None, **keys: Any
    ) -> None:
        """Add a critic, or give one new settings.

        Args:
            model: A model's name, which is written to arena.toml. Or a function from an item, such as
                `item.answer`, to its critique. This object holds the function, and the study its results.
                Or an `arena.Critic`, with its settings.
            keys: Any key of a [critics.NAME] section, such as api_base, prompt or params.
        """
        from arena._scaffold.adding import add

        add(self._reloaded(), self._functions, "critics", name, model, keys)

    def add_judge(
        self, name: str, model: str | Judge | Callable[..., object] | None = None, **keys: Any
    ) -> None:
        """Add a judge, or give one new settings.

        Args:
            model: A model's name, which is written to arena.toml. Or a function from an item and two
                critiques to "a", "b" or "tie", which is asked in both orders. Or an `arena.Judge`.
            keys: Any key of a [judges.NAME] section, such as mode, markers or only.
        """
        from arena._scaffold.adding import add

        add(self._reloaded(), self._functions, "judges", name, model, keys)

    def rename(self, old: str, new: str) -> None:
        """As `arena rename`. `old` may be an earlier version, NAME@VERSION, which then meets the rest."""
        from arena._run.rename import rename_participant

        done = rename_participant(self._with_functions(), old, new)
        if done.whole and (done.kind, done.old) in self._functions:
            self._functions[done.kind, new] = self._functions.pop((done.kind, done.old))

    def run(
        self,
        *,
        dry_run: bool = False,
        limit: int | None = None,
        max_cost: float | None = None,
        batch: bool = False,
        reread: bool = False,
        until: str | None = None,
    ) -> RunResult:
        """As `arena run`: do all missing critiques, verdicts, scores and revisions.

        Args:
            dry_run: Estimate calls, tokens and dollars, and make no call.
            limit: Finish only this many unfinished items.
            max_cost: Stop before this run's spend passes so many dollars.
            batch: Use providers' batch APIs, at half the price. It waits for them, up to a day.
            reread: Only read the stored replies again. The result's `warnings` say what changed.
            until: A claim, such as "new>old". Items are taken in a random order until it or its opposite is
                supported. The result's `settled` says whether one is, and its `finding` says which.

        The result has `complete`, `calls`, `cost` (None if a price is unknown), `warnings`, a dry run's
        `cost_range`, and `work`, the printed table as a DataFrame. In that, `done`, `failed` and `left` are
        the study's, while calls, tokens and cost are this run's.
        """
        from arena._run.reread import reread_all
        from arena._run.run import run

        folder = self._with_functions()
        if reread and until is not None:
            raise UsageError("--reread makes no call, so --until has nothing to stop. Give one of them.")
        if reread:
            return reread_all(folder, dry_run=dry_run)
        rule = None if until is None else _stopping_rule(folder, until)
        return run(folder, dry_run=dry_run, limit=limit, max_cost=max_cost, batch=batch, until=rule)

    def audit(
        self, *, sample: int | None = None, dry_run: bool = False, max_cost: float | None = None
    ) -> RunResult:
        """As `arena audit`. The findings are in `report().bias`."""
        from arena._run.tasks.audit import DEFAULT_SAMPLE, audit

        sample = DEFAULT_SAMPLE if sample is None else sample
        return audit(self._with_functions(), sample=sample, dry_run=dry_run, max_cost=max_cost)

    def status(self) -> Status:
        """As `arena status`: the work done, failed and left, the votes and the spend.

        The result has `work`, `calls` and `cost` for the whole study, with `items`, `votes`, `voters`,
        `runs`, `batches` (a sentence on each open one), `rate` (results a second) and `seconds_left`.
        """
        from arena._run.status import status

        return status(self._with_functions())

    @checks_keywords
    def report(
        self,
        *,
        only_critics: Sequence[str] = (),
        only_raters: Sequence[str] = (),
        where: Mapping[str, object] | None = None,
        by: str | None = None,
        focus: str | None = None,
        anchor: str | None = None,
        method: Method = "bt",
        swap: Swap = "mean",
        style_control: bool = False,
        panel: PanelMethod = "auto",
        crowd: Crowd | None = None,
        anytime: bool = False,
        holdout: float = 0.0,
        bootstrap: int = 0,
        seed: int = 0,
        epsilon: float = 0.1,
        fdr: float = 0.05,
        min_shared: int = 30,
        shuffled: bool = False,
    ) -> Report:
        """As `arena report`: the study as it is now.

        Args:
            only_critics: Keep only these critics.
            only_raters: Keep only these raters. "humans" is all people.
            where: Keep only items with these values, such as {"source": "gsm8k"}. A list allows several.
            by: Split the tables by a column of the items, a scorer of answers, or "criterion".
            focus: The critic that the headline, the `focus` table and the figures are about.
            anchor: The critic whose rating is fixed at 1000.
            method: Bradley-Terry, or sequential Elo.
            swap: Average a judge's two orders, or count a win only where both agree.
            style_control: Rate at equal length, Markdown and politeness.
            panel: How three or more judges are pooled.
            crowd: Whether intervals cover the choice of people too. The default does from two people up.
            anytime: Give intervals that stay valid however often you look. A study that `until` stopped
                early always gets these.
            holdout: The share of the items to keep out of tuning a judge.
            bootstrap: Take the ratings' intervals from this many resamples of the items.
            seed: For resamples, shuffles and folds.
            epsilon: The alternative annotator test's allowance for a judge's being cheaper.
            fdr: That test's false-discovery rate.
            min_shared: The comparisons that a person needs to count in that test.
            shuffled: Imported verdicts of one order were shown in a random order.
        """
        analysis = _options(Options, locals())
        from arena._report.report import Report

        observations = self._observations()
        if shuffled:
            observations.mark_shuffled()
        return Report(observations, _for(observations, analysis), title=self.path.resolve().name)

    def export(
        self, path: str | os.PathLike[str], *, format: str | None = None, rater: str | None = None
    ) -> list[Path]:
        """As `arena export`. Returns the files that it wrote."""
        from arena._exporters.study import export_study

        return export_study(self._reloaded(), path, format=format, rater=rater, warn=warnings.warn)

    def _observations(self) -> Observations:
        from arena._run.configured import study_observations

        return study_observations(self._reloaded())

    def _frame(self, table: Table) -> pd.DataFrame:
        from arena._exporters.frames import table_frame

        return table_frame(self._observations(), table)

    def _with_functions(self) -> StudyFolder:
        from arena._scaffold.adding import with_functions

        folder = self._reloaded()
        folder.config = with_functions(folder.config, self._functions)
        return folder

    def _reloaded(self) -> StudyFolder:
        """The folder, read again: in a notebook, arena.toml and .env are edited between calls."""
        self._folder.database.close()
        self._folder = type(self._folder)(self.path)
        return self._folder


def _options(kind: type[T], arguments: Mapping[str, Any]) -> T:
    """The options of that kind among a function's arguments."""
    names = [field.name for field in dataclasses.fields(kind)]
    return kind(**{name: arguments[name] for name in names if name in arguments})


def _for(observations: Observations, options: Options) -> Options:
    """Data that end where a look at them said so need the test that holds at any look."""
    stopped = observations.rows(
        "SELECT 1 FROM participants WHERE contains(settings, '\"sequential\": true') LIMIT 1"
    )
    return dataclasses.replace(options, anytime=True) if stopped else options


def _stopping_rule(folder: StudyFolder, claim: str) -> Until:
    """A claim that names no critic of the study is refused here, before anything is paid for."""
    from arena._analysis.claims.parsing import parse_claim
    from arena._analysis.evidence import Evidence
    from arena._report.report import Report
    from arena._run.configured import study_observations
    from arena._run.until import Look, Until

    if not isinstance(claim, str):
        raise UsageError('until takes a claim, such as "new>old".')
    config, stored = folder.config, study_observations(folder)
    names = stored.rows("SELECT role, name FROM participants")
    critics = [*config.critics, *(name for role, name in names if role == "critic")]
    raters = [
        *config.judges,
        *config.scorers,
        *POOLS,
        TRUTH,
        *(name for role, name in names if role == "rater"),
    ]
    rater, critic, rival = parse_claim(claim, critics, raters)
    opposite = f"{f'{rater}:' if rater else ''}{rival}>{critic}"

    def look(items: Collection[str] | None) -> Look:
        where = {} if items is None else {"item_id": list(items)}
        try:
            report = Report(study_observations(folder), Options(anytime=True, where=where))
            found = [report.require(claim), report.require(opposite)]
        except ArenaError as error:  # such as a critic that has no comparison yet
            return Look(False, str(error))
        telling = max(found, key=lambda each: (each.met, each.status == "contested"))
        return Look(telling.met, telling.sentence)

    clusters = Evidence(stored, Options()).observations.rows("SELECT item_id, cluster FROM clusters")
    return Until(dict(clusters), look)


def _title(sources: Sequence[Source]) -> str:
    """Only the last part of each name: a report is sent around, and an address may hold a token."""
    paths = [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]
    names = [Path(path.partition("?")[0]).name or path for path in paths]
    return listed(names, 4) or "Critique Arena"
