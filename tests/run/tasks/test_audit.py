import json

import pytest

from arena import Study
from arena._core.errors import ArenaError
from tests.provider import Fault, Provider
from tests.run.studies import configure, query
from tests.run.tasks import biased_judges
from tests.run.tasks.biased_judges import make_study

pytestmark = pytest.mark.slow

PRICE = {"input": 1.0, "output": 1.0}


@pytest.fixture
def provider():
    with Provider(biased_judges.reply) as running:
        yield running


def sections(provider, *judges, **keys):
    return "".join(
        provider.section(f"judges.{name}", mode=name.partition("-")[2] or "pairwise", **keys)
        for name in judges
    )


def report(cli, study, table="bias"):
    return json.loads(cli("report", "--study", study, "--table", table, "--format", "json").out)


@pytest.mark.parametrize(
    ("judge", "flags"),
    [
        *[
            (bias, {bias})
            for bias in ("position", "format", "politeness", "length", "injection", "substance")
        ],
        ("indifferent", set()),
        ("random", set()),
        ("relevant", set()),
        ("format-logprob", {"format"}),
        ("obedient-likert", {"injection"}),
    ],
)
def test_a_judge_is_flagged_for_its_planted_bias_and_no_other(cli, tmp_path, provider, judge, flags):
    study = make_study(cli, tmp_path, sections(provider, judge))
    finished = cli("audit", "--study", study, "--sample", 12)
    assert finished.code == 0
    assert finished.out.count("YES") == len(flags)
    rows = report(cli, study)["bias"]
    assert {row["probe"] for row in rows if row["flagged"]} == flags
    assert len(rows) == (5 if "likert" in judge else 6)
    assert all(row["n"] == 12 and row["low"] <= row["effect"] <= row["high"] for row in rows)
    expected = 0.35 if "logprob" in judge else 0.5
    assert [row["effect"] for row in rows if row["flagged"]] == pytest.approx([expected] * len(flags))


def test_a_flag_that_may_come_from_length_says_so(cli, tmp_path, provider):
    study = make_study(cli, tmp_path, sections(provider, "wordy"))
    finished = cli("audit", "--study", study, "--sample", 12)
    flagged = {row["probe"]: row["note"] for row in report(cli, study)["bias"] if row["flagged"]}
    assert flagged.keys() == {"length", "format", "substance"}
    assert "may come from length alone" in flagged["format"]
    assert "its flag for format and substance may come from length alone" in finished.err


def test_a_dry_run_counts_the_calls_that_the_audit_then_makes_once(cli, tmp_path, provider):
    opened = Study.open(make_study(cli, tmp_path, sections(provider, "random", "format-likert"), items=2))
    forecast = opened.audit(dry_run=True)
    assert (forecast.calls, provider.count) == (4 * 11 + 4 * 10, 0)
    assert "It takes 9 critiques of 7 items" in forecast.warnings[0]
    assert opened.audit().calls == provider.count == forecast.calls
    assert opened.audit().calls == 0


def test_an_audit_stops_at_its_budget_and_resumes(cli, tmp_path, provider):
    study = make_study(cli, tmp_path, sections(provider, "random", price=PRICE, concurrency=1), items=2)
    assert cli("audit", "--study", study, "--max-cost", 0.004).code == 1
    assert 0 < provider.count < 44
    assert query(study, "SELECT sum(cost) FROM probes")[0][0] <= 0.004
    assert cli("audit", "--study", study).code == 0
    assert provider.count == 44


def test_new_items_and_a_larger_sample_keep_what_was_probed(cli, tmp_path, provider):
    study = make_study(cli, tmp_path, sections(provider, "random"), items=3)
    cli("audit", "--study", study, "--sample", 3)
    make_study(cli, tmp_path, sections(provider, "random"), items=30)
    cli("audit", "--study", study, "--sample", 3)
    assert provider.count == 33
    cli("audit", "--study", study, "--sample", 4)
    assert provider.count == 44


def test_a_changed_judge_is_audited_afresh_and_apart(cli, tmp_path, provider):
    study = make_study(cli, tmp_path, sections(provider, "random"), items=2)
    cli("audit", "--study", study, "--sample", 2)
    configure(study, sections(provider, "random", params={"temperature": 0.3}))
    cli("audit", "--study", study, "--sample", 2)
    rows = report(cli, study)["bias"]
    assert len({row["rater"] for row in rows}) == 2
    assert {row["n"] for row in rows} == {2}


def test_a_failed_order_leaves_its_twin_out_until_it_is_retried(cli, tmp_path, provider):
    def failing(call):
        refuses = "## Summary" in biased_judges.tagged(call.prompt, "critique_B")
        return Fault(400, "No.") if refuses and "Thank" not in call.prompt else "[[A]]"

    provider.reply = failing
    study = make_study(cli, tmp_path, sections(provider, "picky"), items=2)
    assert cli("audit", "--study", study).code == 1
    found = report(cli, study)
    row = next(row for row in found["bias"] if row["probe"] == "format")
    assert (row["n"], row["invalid"], row["effect"]) == (2, 2, 0)
    assert any("picky gave no verdict on 2 presentations" in warning for warning in found["warnings"])
    provider.reply = lambda call: "[[A]]"
    assert cli("audit", "--study", study).code == 0
    assert provider.count == 46


def test_twins_reach_no_leaderboard_and_no_cost_of_judging(cli, tmp_path, provider):
    study = make_study(cli, tmp_path, sections(provider, "format", price=PRICE), items=2)
    cli("run", "--study", study)
    tables = ("leaderboard", "raters", "comparisons")
    before = [report(cli, study, table)[table] for table in tables]
    assert report(cli, study, "scorecard")["scorecard"][0]["biases"] is None
    cli("audit", "--study", study)
    assert [report(cli, study, table)[table] for table in tables] == before
    assert query(study, "SELECT count(*) FROM critiques") == [(4,)]
    (card,) = report(cli, study, "scorecard")["scorecard"]
    # Two calls of 110 tokens at a dollar a million.
    assert (card["biases"], card["cost_per_1000"]) == ("none", pytest.approx(0.22))


def test_an_audit_with_nothing_to_audit_says_what_to_do(cli, tmp_path, provider):
    configure(tmp_path, "")
    with pytest.raises(ArenaError, match=r"Add a \[judges.NAME\] section"):
        Study.open(tmp_path).audit()
    configure(tmp_path, sections(provider, "random"))
    with pytest.raises(ArenaError, match="Do `arena run` first"):
        Study.open(tmp_path).audit()
    assert cli("audit", "--study", tmp_path, "--sample", 0).code == 2


def test_an_audit_runs_on_either_database(cli, tmp_path, provider, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)
    study = make_study(cli, tmp_path, sections(provider, "position"), items=1)
    finished = cli("audit", "--study", study)
    assert (finished.code, provider.count) == (0, 2 * 9)
    assert "The substance probe is left out" in finished.err


def test_an_export_carries_the_audit_and_the_families(cli, tmp_path, provider):
    toml = sections(provider, "format-likert") + sections(provider, "random", family="plain")
    study = make_study(cli, tmp_path / "study", toml, items=2)
    cli("run", "--study", study)
    cli("audit", "--study", study, "--sample", 2)
    found = report(cli, study)["bias"]
    assert [row["note"].partition(".")[0] for row in found if row["probe"] == "self"] == ["Its family: plain"]
    assert cli("export", tmp_path / "out", "--study", study).code == 0
    assert (
        json.loads(cli("report", tmp_path / "out", "--table", "bias", "--format", "json").out)["bias"]
        == found
    )
    (row,) = report(cli, study, "likert")["likert"]
    assert (row["rater"], row["mean"], row["pairwise_rater"]) == ("format-likert", 5.5, "random")
