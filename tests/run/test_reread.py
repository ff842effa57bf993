import pytest

import arena
from tests.run.studies import configure, imported, make_study, query, verdicts

MARKERS = {"a": "[RESULT] A", "b": "[RESULT] B"}


@pytest.mark.parametrize("flags", [["--reread"], []])
@pytest.mark.slow
def test_new_markers_read_the_stored_replies_with_no_call(
    cli, study, provider, flags, database_url, monkeypatch
):
    if database_url:
        monkeypatch.setenv("ARENA_DATABASE", database_url)
    provider.reply = lambda call: "The second. [RESULT] B"
    make_study(study, provider.section("judges.j"), items=1, critiques=imported("xy"))
    assert cli("run", "--study", study).code == 1
    spent = query(study, "SELECT sum(attempts), sum(prompt_tokens) FROM verdicts")
    configure(study, provider.section("judges.j", markers=MARKERS))
    cli("run", *flags, "--dry-run", "--study", study)
    assert {row[3] for row in verdicts(study)} == {None}
    done = cli("run", *flags, "--study", study)
    assert done.code == 0 and "2 now readable" in done.out + done.err
    assert {row[3:] for row in verdicts(study, "winner, error")} == {("b", None)}
    assert provider.count == 4  # each verdict, and its follow-up
    assert query(study, "SELECT sum(attempts), sum(prompt_tokens) FROM verdicts") == spent


def test_rereading_withdraws_a_guess_and_does_no_other_work(study, provider):
    provider.reply = lambda call: "[[A]]" if call.model == "j" else "[[YES]]"
    scorer = provider.section("scorers.s", metric="aspect", aspect="Is it kind?")
    opened = arena.Study.open(
        make_study(study, provider.section("judges.j") + scorer, critiques=imported("xy"))
    )
    opened.run(limit=1)
    with opened._folder.database.write() as writing:  # as an earlier reader might have left them
        writing.execute("UPDATE verdicts SET reply = 'By length, [[A]] would win. Verdict: [B]'")
        writing.execute("UPDATE scores SET reply = '[[YES]] at first.</think>\n[[NO]]'")
    outcome = opened.run(reread=True)
    assert "2 no longer readable" in outcome.warnings[0] and "2 read differently" in outcome.warnings[1]
    assert {row[3:] for row in verdicts(study)} == {(None, "unreadable")}
    assert query(study, "SELECT DISTINCT score FROM scores") == [(0,)]
    assert provider.count == 4
