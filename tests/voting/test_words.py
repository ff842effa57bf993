"""The page's words come from the study's files."""

import re
import tomllib

import pytest

from arena._core.assets import shipped
from arena._core.errors import ArenaError
from arena._voting.words import Words
from tests.voting.studies import make_study

ENGLISH = (shipped("prompts") / "voting_words.toml").read_text(encoding="utf-8")


def words_of(path, own=None, toml=""):
    folder = make_study(path, toml, items=0)
    (path / "prompts").mkdir(exist_ok=True)
    if own is not None:
        (path / "prompts" / "voting_words.toml").write_text(own, encoding="utf-8")
    return Words(path, folder.config)


def test_the_translation_is_whole_and_says_who_wrote_it():
    folder = shipped("prompts") / "voting_translations" / "ar"
    assert {path.name for path in folder.iterdir()} == {
        path.name for path in shipped("prompts").glob("voting_*.*")
    }
    assert all("Model-written" in path.read_text(encoding="utf-8") for path in folder.iterdir())

    def placeholders(text):
        sections = tomllib.loads(text).items()
        return {(s, k): set(re.findall(r"{\w+}", str(v))) for s, table in sections for k, v in table.items()}

    assert placeholders((folder / "voting_words.toml").read_text(encoding="utf-8")) == placeholders(ENGLISH)


def test_what_the_researcher_changed_wins_over_a_translation_and_an_unchanged_copy_does_not(tmp_path):
    words = words_of(tmp_path, ENGLISH.replace('"Start"', '"هيا"'), '[voting]\nlanguage = "ar"')
    assert (words("page.start"), words("page.undo"), words.direction) == ("هيا", "تراجع", "rtl")
    assert "المشاركة طوعية" in words.markdown("consent")
    (tmp_path / "prompts" / "voting_consent.md").write_text("Our approved text.")
    assert words.markdown("consent") == "Our approved text."


def test_what_a_translation_leaves_out_stays_in_english(tmp_path):
    words = words_of(tmp_path, '[page]\nstart = "Empezar"')
    assert (words("page.start"), words("page.undo"), words.direction) == ("Empezar", "Undo", "ltr")


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ('[page]\nstrat = "x"', 'Did you mean "page.start"'),
        ('start = "x"', 'no words called "start"'),
        ('[page]\nposition = "{posición} de {total}"', "It takes {position}, {total}"),
        ('[page]\nstart = ""', "must be a text"),
        ('[page]\nstart = { other = "x" }', "must be a text"),
        ('[ending]\nsaved = { one = "x" }', 'needs the form "other"'),
        ("[page", "not valid TOML"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, own, cause):
    with pytest.raises(ArenaError, match=re.escape(cause)):
        words_of(tmp_path, own)


def test_an_unknown_language_is_refused_with_the_way_to_add_it(tmp_path):
    with pytest.raises(ArenaError, match="come in: en, ar"):
        words_of(tmp_path, toml='[voting]\nlanguage = "../fr"')
