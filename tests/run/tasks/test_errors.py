"""The planter, the reader of points, and the reading of steps."""

import json
import re

import pandas as pd
import pytest

import arena
from arena._participants.reader import steps_named
from tests.provider import Completion
from tests.run.studies import configure, query

PRICE = {"input": 1e4, "output": 0}  # a dollar a call
PLANTER = '[planter]\nfunction = "plant.py:plant"\n'
ADD_ONE = 'def plant(item):\n    return str(int(item.answer) + 1), "SECRET: it is one too many."\n'
SUMS = {
    "item_id": ["r1", "r2", "wrong", "unknown"],
    "question": ["1 + 1?", "2 + 2?", "3 + 3?", "4 + 4?"],
    "answer": ["2", "4", "5", "8"],
    "reference_answer": ["2", "4", "6", "8"],
    "answer_correct": [True, True, False, None],
}
STEPS = ["2 + 2 = 4", "4 x 3 = 12", "So it is 12."]
TRUTH = '[scorers.right]\nmetric = "exact_match"\ntarget = "answer"\n'


@pytest.fixture
def make(study):
    def make(toml, *tables, code=ADD_ONE):
        study.mkdir()
        configure(study, toml)
        (study / "plant.py").write_text(code)
        opened = arena.Study.open(study)
        opened.import_files(*map(pd.DataFrame, tables))
        return opened

    return make


@pytest.fixture
def on_either_database(database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)


def points(*found):
    return json.dumps({"points": [{"point": text, "errors": errors} for text, errors in found]})


def reply(call):
    if call.model == "planter":
        answer = re.search(r"<answer>\n(.*)", call.prompt)[1]
        return f"<new_answer>\n{int(answer) + 1}\n</new_answer>\n<planted_error>\nSECRET.\n</planted_error>"
    if call.model == "points":
        return points(("Too many.", [1] if "Error 1: SECRET" in call.prompt else []))
    return "[[A]]" if call.model == "j" else "It is too many."


def sections(provider, **keys):
    return "".join(
        [
            provider.section("planter", **keys),
            *(provider.section(header, **keys) for header in ("critics.x", "critics.y", "judges.j")),
            provider.section("scorers.points", metric="errors_found", **keys),
        ]
    )


@pytest.mark.usefixtures("on_either_database")
def test_one_run_plants_critiques_judges_and_reads_as_its_dry_run_said(make, study, provider, tmp_path):
    provider.reply = reply
    opened = make(sections(provider, price=PRICE), {**SUMS, "cluster_id": ["c", None, None, None]})
    expected = {"planter": 2, "critic": 2 * 6, "judge": 2 * 6, "reader": 2 * 4}
    assert dict(opened.run(dry_run=True).work.groupby("role").calls.sum()) == expected
    assert (opened.status().items, opened.status().work.left.sum()) == (4, 34)
    done = opened.run()
    assert done.complete and dict(done.work.groupby("role").calls.sum()) == expected
    assert (opened.status().items, opened.status().cost) == (6, pytest.approx(34))
    twins = "SELECT item_id, answer, answer_correct, cluster_id, planted_from FROM items WHERE ordinal > 3"
    assert sorted(query(study, twins)) == [("r1-twin", "3", 0, "c", "r1"), ("r2-twin", "5", 0, "r2", "r2")]
    assert query(study, "SELECT DISTINCT error FROM errors") == [("SECRET.",)]
    assert {call.model for call in provider.calls if "SECRET" in call.prompt} == {"points"}
    matched = query(study, "SELECT item_id, count(error_id) FROM points GROUP BY 1 ORDER BY 1")
    assert matched == [("r1", 0), ("r1-twin", 2), ("r2", 0), ("r2-twin", 2)]
    assert opened.run().calls == 0


def test_an_export_brings_its_twins_and_readings_along(make, study, provider, tmp_path):
    provider.reply = reply
    opened = make(sections(provider), {**SUMS, "reference_critique": [None, None, "It is 6.", None]})
    opened.run()
    opened.export(tmp_path / "export")
    (tmp_path / "copy").mkdir()
    configure(tmp_path / "copy", sections(provider))
    copy = arena.Study.open(tmp_path / "copy")
    copy.import_files(tmp_path / "export")
    assert (copy.run().calls, copy.status().items) == (0, 6)


def test_a_budget_and_a_limit_stop_it_and_nothing_is_paid_twice(make, provider):
    provider.reply = reply
    opened = make(sections(provider, price={"input": 0, "output": 1e5}, params={"max_tokens": 10}), SUMS)
    assert opened.run(limit=2).calls == 1 + 2 * 6  # an item, and its twin
    assert opened.run(max_cost=5.5).cost == pytest.approx(5)
    assert opened.run().complete and provider.count == 34


@pytest.mark.slow
def test_it_all_goes_in_batches(make, hosted):
    def by_prompt(call):
        role = "planter" if "<new_answer>" in call.prompt else "points" if '"points"' in call.prompt else "x"
        return reply(type("Call", (), {"model": role, "prompt": call.prompt}))

    hosted.reply = by_prompt
    toml = hosted.of("openai", "planter") + hosted.of("openai", "critics.x")
    done = make(toml + hosted.of("openai", "scorers.points", metric="errors_found"), SUMS).run(batch=True)
    assert (done.complete, done.calls, hosted.count, hosted.usual_calls) == (True, 12, 12, 0)


def test_a_twin_that_is_unchanged_or_still_right_is_a_failure(make, study):
    code = 'def plant(item):\n    return {"2": " 2\\n", "4": "four", "8": "9"}[item.answer], "It is wrong."\n'
    code += 'def right(sample):\n    return sample.output in (sample.reference, "four")\n'
    truth = '[scorers.right]\nfunction = "plant.py:right"\ntarget = "answer"\n'
    opened = make(f'truth = "right"\n{PLANTER}{truth}', SUMS, code=code)
    assert not opened.run().complete
    stored = query(study, "SELECT item_id, status, twin_id FROM plantings ORDER BY 1")
    assert stored == [("r1", "not_wrong", None), ("r2", "not_wrong", None), ("unknown", "ok", "unknown-twin")]
    assert query(study, "SELECT count(*) FROM items UNION ALL SELECT count(*) FROM answer_scores") == [
        (5,),
        (4,),
    ]


@pytest.mark.parametrize("returned", ['"3"', "None", '("3", "")', "1 / 0"])
def test_a_planter_that_fails_makes_no_twin_and_leaves_no_work_for_one(make, returned):
    opened = make(PLANTER, SUMS, code=f"def plant(item):\n    return {returned}\n")
    opened.add_critic("c", lambda item: "Wrong.")
    work = opened.run().work.set_index("role")
    assert (work.failed["planter"], work.done["critic"], work.left.sum(), len(opened.items)) == (2, 4, 0, 4)


def test_another_planter_makes_no_second_twin(make, study):
    opened = make(PLANTER, SUMS)
    opened.run()
    (study / "plant.py").write_text(ADD_ONE.replace("+ 1", "+ 2"))
    assert opened.run().complete and list(opened.items.answer)[4:] in (["3", "5"], ["5", "3"])


def test_a_planter_says_when_no_answer_is_known_to_be_right(make):
    opened = make(PLANTER, {"question": ["1 + 1?"], "answer": ["2"]})
    assert "answer_correct=true" in opened.run().warnings[0]


@pytest.mark.parametrize(
    "new", ['item.answer.replace("12", "13")', '[step.replace("12", "13") for step in item.steps]']
)
def test_a_twin_in_steps_knows_its_first_wrong_step(make, study, new):
    item = {"item_id": ["i"], "question": "?", "steps": [STEPS], "answer_correct": True}
    make(PLANTER, item, code=f'def plant(item):\n    return {new}, "12, not 13."\n').run()
    [(steps, step)] = query(study, "SELECT steps, error_step FROM items WHERE planted_from = 'i'")
    assert (json.loads(steps), step) == (["2 + 2 = 4", "4 x 3 = 13", "So it is 13."], 2)


def test_a_plain_prompt_plants_too_and_the_change_is_the_known_error(make, study, provider):
    provider.reply = lambda call: "Paris lies on the river Loire, in France."
    item = {
        "question": ["Where?"],
        "answer": "Paris lies on the river Seine, in France.",
        "answer_correct": True,
    }
    make(provider.section("planter", prompt="embedded_plant"), item).run()
    [(error,)] = query(study, "SELECT error FROM errors")
    assert (
        error
        == 'It says "the river Loire, in France." where the right answer has "the river Seine, in France.".'
    )


@pytest.mark.parametrize("new", ["No, in winter it is at 9.", "Answer: No. In winter it is at 9.", "No."])
def test_a_plain_prompts_twin_must_replace_a_word(make, study, provider, new):
    provider.reply = lambda call: new
    item = {"question": ["At 2?"], "answer": "No. In winter it is at 9.", "answer_correct": True}
    make(provider.section("planter", prompt="embedded_plant"), item).run()
    assert query(study, "SELECT status FROM plantings") == [("not_wrong",)]


ITEM = {"item_id": ["i"], "question": "Why?", "answer": "Because.", "critic": "x", "critique": "No."}
ERRORS = {"item_id": "i", "error_id": ["e1", "e2"], "error": ["The first.", "The second."]}
READ = "SELECT status, point_number, point, error_id FROM points ORDER BY entry"


@pytest.mark.parametrize(
    ("said", "rows"),
    [
        (
            points(("P", [2, 1]), ("Q", [])),
            [("ok", 1, "P", "e2"), ("ok", 1, "P", "e1"), ("ok", 2, "Q", None)],
        ),
        (points(), [("ok", None, None, None)]),
        (points(("P", [3])), [("unreadable", None, None, None)]),
        (points(("P", [0])), [("unreadable", None, None, None)]),
        (points(("...", [])), [("unreadable", None, None, None)]),
        ("It finds nothing.", [("unreadable", None, None, None)]),
        (Completion(points(), "length"), [("cut_off", None, None, None)]),
    ],
)
def test_points_are_matched_and_a_failed_reading_is_never_no_points(make, study, provider, said, rows):
    provider.reply = lambda call: said
    opened = make(provider.section("scorers.points", metric="errors_found"), ITEM, ERRORS)
    opened.run()
    assert query(study, READ) == rows
    assert opened.status().work.query("role == 'reader'")[["done", "failed"]].sum().sum() == 1


@pytest.mark.usefixtures("on_either_database")
def test_a_reference_critique_stands_for_the_known_errors_until_they_come(make, study, provider):
    provider.reply = lambda call: points(("P", [1]))
    toml = provider.section("scorers.points", metric="errors_found")
    opened = make(toml, {**ITEM, "reference_critique": "It gives no reason."})
    assert opened.run().calls == 1 and "It gives no reason." in provider.calls[0].prompt
    assert query(study, "SELECT error_id FROM errors") == query(study, "SELECT error_id FROM points")
    opened.import_files(pd.DataFrame(ERRORS))
    assert (opened.run().calls, opened.run().calls, opened.status().calls) == (1, 0, 2)
    assert query(study, READ) == [("ok", 1, "P", "e1")]
    assert query(study, "SELECT error_id FROM errors ORDER BY 1") == [("e1",), ("e2",)]


def test_a_reader_of_points_says_when_nothing_is_known(make, provider):
    done = make(provider.section("scorers.points", metric="errors_found"), ITEM).run()
    assert done.calls == 0 and "nothing to match" in done.warnings[0]


def in_steps(**critiques):
    item = {"item_id": ["i"], "question": "?", "steps": [STEPS], "error_step": 2}
    return item, {"item_id": "i", "critic": list(critiques), "critique": list(critiques.values())}


def judgements(study):
    sql = "SELECT name, finds_error, found_step FROM judgements JOIN participants ON id = critic"
    return {name: tuple(values) for name, *values in query(study, sql)}


def test_the_reader_says_which_step_is_named(make, study, provider):
    said = {
        "near": "[[STEP 2]]",
        "far": "[[STEP 99]]",
        "vague": "[[YES]]",
        "kind": "[[NO]]",
        "zero": "[[STEP 0]]",
    }
    provider.reply = lambda call: f"So.\n{said[re.search(r'<critique>.(.*).</crit', call.prompt, re.S)[1]]}"
    critiques = in_steps(**{name: name for name in said}, fixed="It is off.\n[[STEP 3]]")
    opened = make(provider.section("scorers.reader", metric="finds_error"), *critiques)
    assert opened.run(dry_run=True).calls == 5
    opened.run()
    assert judgements(study) == {
        "near": (1, 2),
        "far": (1, None),
        "vague": (1, None),
        "kind": (0, None),
        "zero": (None, None),
        "fixed": (1, 3),
    }
    prompt = provider.calls[0].prompt
    assert "Step 2: 4 x 3 = 12" in prompt and prompt.count("End with") == 1
    assert opened.run(reread=True).warnings == ("Every stored reply reads as it did before.",)


def test_a_critic_that_replies_in_a_fixed_form_needs_no_reader(make, study, provider):
    provider.reply = lambda call: {"asked": "12 it is.\n[[NO ERROR]]", "lost": "Not [[STEP 1]], I think."}[
        call.model
    ]
    toml = "".join(
        provider.section(f"critics.{name}", prompt="first_wrong_step") for name in ("asked", "lost")
    )
    opened = make(toml, *in_steps(imported="First wrong step: 2", prose="It should be\n3"))
    opened.add_critic("function", lambda item: "[[STEP 1]]")
    assert opened.run().complete and provider.count == 2
    expected = {"asked": (0, None), "lost": (None, None), "imported": (1, 2), "function": (1, 1)}
    assert judgements(study) == expected


def test_an_embedded_reader_is_asked_only_about_steps_that_are_named_as_steps():
    assert steps_named("It is wrong: 2 + 1 = 3. **Step 4** is fine, but step 2 and Step 99 are not.", 5) == [
        4,
        2,
    ]
