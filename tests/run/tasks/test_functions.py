import pytest

import arena
from arena._config.study import load_config
from arena._participants.live_version import live_version
from tests.run.studies import imported, make_study, query, verdicts


def longer(item, a, b):
    return "a" if len(a) > len(b) else "b"


def test_functions_write_and_judge_in_both_orders_once(study):
    opened = arena.Study.open(make_study(study, "", items=1, critiques=imported("x")))
    seen = []
    opened.add_critic("rule", lambda item: seen.append(item.item_id) or f"Check {item.answer} again.")
    opened.add_judge("ruler", longer)
    assert opened.run().complete and opened.run().complete
    assert seen == ["i0"]
    assert verdicts(study) == [("i0", "rule", "x", "a", "ok"), ("i0", "x", "rule", "b", "ok")]
    assert arena.Study.open(study).report().leaderboard.critic.tolist() == ["rule", "x"]
    assert opened.audit(sample=1).complete

    opened.add_critic("rule", lambda item: "No.")
    assert "other settings" in opened.run().warnings[0]
    assert opened.critiques.set_index("critic").critique["rule"] == "No."


def test_functions_in_the_study_are_named_in_its_settings(cli, study):
    toml = '[critics.rule]\nfunction = "f.py:write"\n[judges.j]\nfunction = "f.py:pick"\n'
    make_study(study, toml, items=1, critiques=imported("x"))
    code = "def write(item):\n    return item['question']\n\ndef pick(item, a, b):\n    return 'TIE'\n"
    (study / "f.py").write_text(code)
    assert cli("run", "--study", study).code == 0
    assert {winner for *_, winner, _ in verdicts(study)} == {"tie"}
    (study / "f.py").write_text(code.replace("TIE", "a"))
    changed = cli("run", "--study", study).err
    assert 'judge "j" has other settings' in changed and '"rule"' not in changed


def test_an_exception_or_a_bad_value_is_a_failure(study):
    opened = arena.Study.open(make_study(study, "", items=1, critiques=imported("xy")))
    opened.add_critic("raises", lambda item: 1 / 0)
    opened.add_critic("none", lambda item: None)
    opened.add_judge("true", lambda item, a, b: True)
    outcome = opened.run()
    assert not outcome.complete and "ZeroDivisionError" in outcome.warnings[0]
    assert query(study, "SELECT count(*) FROM critiques WHERE status = 'error'") == [(2,)]
    assert {row[3:] for row in verdicts(study)} == {(None, "unreadable")}


def version(code):
    names = {"__name__": "notebook"}
    exec(code, names)
    return live_version(names["f"])


@pytest.mark.parametrize(
    "code",
    [
        "f = lambda item: 'N'",
        "f = lambda item, n=N: n",
        "LIMIT = N\nf = lambda item: [LIMIT for _ in item]",
        "TEXTS = {'i': [N]}\nf = lambda item: TEXTS[item]",
        "import pandas\nframe = pandas.DataFrame({'x': [N]})\nf = lambda item: frame.x[item]",
        "def wrap(g): return lambda item: g(item)\nf = wrap(lambda item: N)\nf.__module__ = 'library'",
        "def g(): return N\nf = lambda item: g()",
        "def make(n): return lambda item: n\nf = make(N)",
        "import functools\nf = functools.partial(lambda n, item: n, N)",
        "class C:\n    def __call__(self, item): return self.n\nf = C()\nf.n = N",
    ],
)
def test_a_functions_version_follows_its_code_and_what_that_reads(code):
    one, two = (code.replace("N", number) for number in "12")
    assert version(one) == version(f"\n\n{one}") != version(two)


@pytest.mark.parametrize(
    "code",
    [
        "calls = [N]\ndef f(item): calls.append(item)",
        "calls = {'n': N}\ndef f(item): calls['n'] += 1",
        "calls = N\ndef f(item):\n    global calls\n    calls += 1",
    ],
)
def test_a_log_that_a_function_keeps_is_not_part_of_its_version(code):
    assert version(code.replace("N", "1")) == version(code.replace("N", "2"))


def test_a_model_is_added_with_any_key_and_can_be_given_new_ones(study):
    opened = arena.Study.create(study)
    before = (study / "arena.toml").read_text()
    opened.add_critic("my 1.5", "hosted_vllm/m", api_base="http://127.0.0.1:8000/v1", params={"seed": 1})
    opened.add_judge("j", "openai/x", markers={"a": "[[1]]", "b": ["[[2]]"]}, repeats=2)
    opened.add_judge("j", "openai/y", only="voted")
    config = load_config(study / "arena.toml")
    assert config.critics["my 1.5"].params == {"seed": 1}
    assert config.judges["j"].model_dump(exclude_unset=True) == {"model": "openai/y", "only": "voted"}
    assert (study / "arena.toml").read_text().startswith(before)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda study: study.create(study.path / "b", critic=longer), "add_critic"),
        (lambda study: study.create(study.path / "b", judge={"j": {"model": "x"}}), "add_judge"),
        (lambda study: study.add_judge("j", {"model": "x"}), "not a dict"),
        (lambda study: study.add_critic(longer), "takes a name first"),
        (lambda study: study.add_critic("c"), "model: this key is required"),
        (lambda study: study.add_critic("c", longer), r"must take \(item\)"),
        (lambda study: study.add_critic("c", "x", apibase="y"), 'Did you mean "api_base"'),
        (lambda study: study.add_critic("c", "x", params={"seed": object()}), "cannot be written"),
        (lambda study: study.add_judge("j", longer, prompt="p"), "does not take prompt"),
        (lambda study: study.add_judge("humans", longer), "pool"),
        (lambda study: study.add_judge("panel", "x"), "pool"),
        (lambda study: study.rename("x", 3), "as text"),
    ],
)
def test_a_wrong_argument_is_explained_and_changes_nothing(study, misuse, message):
    opened = arena.Study.open(make_study(study, ""))
    with pytest.raises(arena.ArenaError, match=message):
        misuse(opened)
    assert (study / "arena.toml").read_text() == "" and not (study / "b").exists()
