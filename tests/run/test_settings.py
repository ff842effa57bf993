"""A mistake in arena.toml is refused, with its true cause."""

import pytest

from arena import ArenaError, Study
from tests.run.studies import make_study, write_prompt

CRITERIA = '[criteria]\nclear = "Which is clearer?"\n'
JUDGE = '[judges.j]\nmodel = "openai/j"\n'
ADDRESS = '"postgresql://me:hunter2@db/study"'


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        (f"{CRITERIA}database = {ADDRESS}", "top of the file"),
        (f'{CRITERIA}pairing = "sample"', "top of the file"),
        (f'{CRITERIA}baseline = "Heron"', "top of the file"),
        (f'{CRITERIA}compare = "answers"', "top of the file"),
        (f'{CRITERIA}truth = "exact"', "top of the file"),
        (f"{CRITERIA}pairs_per_item = 3", "top of the file"),
        (f'{CRITERIA}retired = ["x"]', "top of the file"),
        (f"{CRITERIA}ARENA_DATABASE = {ADDRESS}", "password or a key"),
        (f'{CRITERIA}completion_code = "C0DE42"', "[voting]"),
        (f'{CRITERIA}api_key = "hunter2"', "model's section"),
        (f"{JUDGE}database = {ADDRESS}", "top of the file"),
        (f"{JUDGE}[judges.j.params]\ndatabase = {ADDRESS}", "top of the file"),
        ('[voting]\npairing = "sample"', "top of the file"),
        ('[critics.gpt-5.4]\nmodel = "openai/gpt-5.4"', '[critics."gpt-5.4"]'),
        (f'{JUDGE}[judges.j.1.5]\nmodel = "openai/k"', '[judges."j.1.5"]'),
        (f"{JUDGE}temperature = 0", "params = { temperature"),
        (f"{JUDGE}max_tokens = 9", "params = { max_tokens"),
        (f"{JUDGE}concurency = 2", 'Did you mean "concurrency"?'),
        (f"{JUDGE}colour = 2", 'unknown key "colour". The keys here'),
    ],
)
def test_a_setting_in_the_wrong_place_is_refused_with_the_right_one(tmp_path, toml, words):
    (tmp_path / "arena.toml").write_text(toml)
    with pytest.raises(ArenaError) as refusal:
        Study.open(tmp_path)
    assert words in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_a_criterion_may_share_a_settings_name(study):
    toml = (
        '[criteria]\ntruth = "Truthfulness"\nbaseline = "Which beats a plain reading?"\ntask = "哪个更切题"'
    )
    assert Study.open(make_study(study, toml)).status().items == 3


def test_a_deleted_prompt_file_is_named_as_the_cause_of_a_new_version(provider, study):
    make_study(study, provider.section("critics.c"), items=1)
    write_prompt(study, "critique", "Find the flaw: {{ answer }}")
    Study.open(study).run()
    (study / "prompts" / "critique.md").unlink()
    warning = Study.open(study).run(dry_run=True).warnings[0]
    assert "prompt file" in warning and "deleted" in warning
