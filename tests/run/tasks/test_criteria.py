import pandas as pd
import pytest

import arena
from arena._folder import StudyFolder
from arena._prompts.criteria import read_answers
from arena._prompts.markers import VERDICT
from arena._run.configured import study_observations
from tests.provider import Completion
from tests.run.studies import configure, imported, make_study, query, write_prompt

LOCATES = '[criteria]\nlocates = "Which finds the error?"\n'
BOTH = LOCATES + 'fixes = "Which mends it?"\n'
PRICE = {"input": 1e4, "output": 0}  # a dollar a call


def answers(study, table="verdicts", value="winner"):
    rows = query(study, f"SELECT DISTINCT criterion, {value} FROM {table} ORDER BY 1")
    assert len(dict(rows)) == len(rows)
    return dict(rows)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("locates: [[A]]\nfixes: [[C]]\noverall: [[B]]", ("a", "tie", "b")),
        ("Overall: [[B]]\n1. **Locates:** [[A]]\n2. **Fixes**: [[C]]", ("a", "tie", "b")),
        ("[[B]]\nlocates: [[A]]\nfixes: [[C]]", ("a", "tie", "b")),
        ("locates:\n[[A]]\n| fixes | [[C]] |\nFinal verdict: [[B]]", ("a", "tie", "b")),
        ("Which finds the error? [[A]]\nfixes: unsure\n[[B]]", ("a", None, "b")),
        ("locates: the first names step 2.\nlocates: [[A]]\nfixes: [[D]]\noverall: [[B]]", ("a", None, "b")),
        ("locates: [[A]]\nfixes: [[B]]", ("a", "b", None)),
        ("Finding it: [[A]]\nMending it: [[B]]", (None, None, None)),
        ("On finding the error: [[A]]", (None, None, None)),
        ("locates: [[A]]\nfixes: [[A]]\noverall: [[A]]\nNo, B is better.", (None, None, None)),
        ("[[A]]", (None, None, "a")),
        ("locates: [[A]], fixes: [[B]], overall: [[C]]", ("a", "b", "tie")),
        ('{"locates": "[[A]]", "fixes": "[[B]]", "overall": "[[C]]"}', ("a", "b", "tie")),
        ("locates: [[A]], mending: [[B]]", ("a", None, None)),
    ],
)
def test_no_answer_stands_in_for_another(reply, expected):
    parts = read_answers(reply, VERDICT, {"locates": "Which finds the error?", "fixes": "Which mends it?"})
    assert tuple(parts[name] for name in ("locates", "fixes", "")) == expected


@pytest.mark.slow
def test_one_call_answers_all_and_a_criterion_fails_alone(study, provider, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)
    provider.reply = lambda call: "locates: [[A]]\nfixes: no idea\noverall: [[B]]"
    make_study(study, BOTH + provider.section("judges.j", price=PRICE), items=1, critiques=imported("xy"))
    opened = arena.Study.open(study)
    assert opened.run(dry_run=True).calls == 2
    assert not opened.run().complete
    assert answers(study) == {"": "b", "locates": "a", "fixes": None}
    assert (provider.count, opened.status().calls, opened.status().cost) == (4, 4, pytest.approx(4))

    provider.reply = lambda call: "fixes: [[C]]\noverall: [[A]]"
    assert opened.run().complete
    assert "Which mends it?" in provider.calls[-1].prompt and "locates" not in provider.calls[-1].prompt
    assert answers(study) == {"": "b", "locates": "a", "fixes": "tie"}
    assert opened.status().cost == pytest.approx(6)
    assert opened.run(reread=True).warnings == ("Every stored reply reads as it did before.",)
    assert opened.run().calls == 0


def test_answers_to_another_wording_stay_apart_and_come_back_unpaid(study, provider):
    provider.reply = lambda call: f"locates: [[{'A' if 'Which finds' in call.prompt else 'C'}]]\n[[B]]"
    judge = provider.section("judges.j")
    make_study(study, judge, items=1, critiques=imported("xy"))
    opened = arena.Study.open(study)
    opened.run()
    configure(study, LOCATES + judge)
    assert opened.run().calls == 2
    configure(study, LOCATES.replace("finds", "hides") + judge)
    assert "another wording" in opened.run(dry_run=True).warnings[0]
    assert opened.run().calls == 2
    assert list(answers(study).values()) == ["b", "tie", "a"]

    configure(study, LOCATES + judge)
    shown = study_observations(StudyFolder(study))
    assert shown.rows("SELECT DISTINCT winner FROM verdicts WHERE criterion = 'locates'") == [("a",)]
    assert opened.run(dry_run=True).calls == opened.run().calls == 0
    assert list(answers(study).values()) == ["b", "a", "tie"]
    assert query(study, "SELECT count(*) FROM participants WHERE role = 'rater'") == [(1,)]


def test_a_likert_judge_with_its_own_prompt_and_marker_scores_each_criterion(study, provider):
    provider.reply = lambda call: "locates: Grade 2\nfixes: Grade 9\noverall: Grade 5"
    judge = provider.section("judges.j", mode="likert", prompt="own", markers={"score": "Grade {}"})
    make_study(study, BOTH + judge, items=1, critiques=imported("x"))
    write_prompt(study, "own", "Grade this: {{ critique }}")
    arena.Study.open(study).run()
    assert answers(study, "scores", "score") == {"": 5, "locates": 2, "fixes": None}
    assert "Grade 1 (worst)" in provider.calls[0].prompt


def test_a_logprob_judge_is_asked_each_criterion_in_a_call_of_its_own(study, provider):
    def reply(call):
        letter = "A" if "Which finds the error?" in call.prompt else "B"
        return Completion(letter, chances={letter: 0.9})

    provider.reply = reply
    make_study(
        study, LOCATES + provider.section("judges.j", mode="logprob"), items=1, critiques=imported("xy")
    )
    assert arena.Study.open(study).run(dry_run=True).calls == arena.Study.open(study).run().calls == 4
    assert answers(study) == {"": "b", "locates": "a"}


@pytest.mark.parametrize("line", ['Overall = "Best?"', 'a = ""', '"a@b" = "Best?"', 'a-b = "x"\nA_b = "y"'])
def test_a_criterion_that_could_not_be_asked_is_refused(cli, tmp_path, line):
    configure(tmp_path, f"[criteria]\n{line}")
    done = cli("status", "--study", tmp_path)
    assert done.code == 1 and "criteria" in done.err


@pytest.mark.slow
def test_a_vote_on_several_criteria_is_one_vote(study, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)
    opened = arena.Study.open(make_study(study, "", items=1, critiques=imported("xy")))
    vote = {"item_id": "i0", "critic_a": "x", "critic_b": "y", "winner": "a", "rater": "ann"}
    opened.import_files(pd.DataFrame({**vote, "criterion": ["", "locates"]}), kind="human")
    assert (opened.status().votes, opened.status().voters) == (1, 1)
