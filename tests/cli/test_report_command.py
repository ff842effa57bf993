import os
import subprocess
import sys

import pytest


def test_a_file_with_no_verdicts_or_scores_is_not_an_empty_report(cli, tmp_path):
    (tmp_path / "items.csv").write_text("item_id,question,answer\n1,2 + 2?,5\n")
    done = cli("report", tmp_path / "items.csv")
    assert (done.code, done.out) == (1, "")
    assert "no verdicts or scores in items.csv" in done.err


@pytest.mark.slow
def test_a_pipe_gets_utf8_whatever_the_systems_encoding(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("item_id,critic_a,critic_b,winner\n1,通义,Zoë,a\n2,通义,Zoë,b\n", encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "arena", "report", path, "--table", "leaderboard"]
    printed = subprocess.run(command, env=os.environ | ascii_only, capture_output=True, check=True).stdout
    assert "通义" in printed.decode() and "Zoë" in printed.decode()


def test_an_option_that_one_table_would_ignore_is_refused(cli, tmp_path):
    rows = "".join(f"{n},x,y,a,{('may', 'june')[n % 2]}\n" for n in range(8))
    (tmp_path / "votes.csv").write_text(f"item_id,critic_a,critic_b,winner,month\n{rows}")
    refused = cli("report", tmp_path / "votes.csv", "--table", "raters", "--by", "month")
    assert refused.code == 2 and "--by does not apply to the table raters" in refused.err
    assert cli("report", tmp_path / "votes.csv", "--table", "head_to_head", "--style-control").code == 2
    split = cli(
        "report", tmp_path / "votes.csv", "--table", "classification", "--by", "month", "--format", "csv"
    )
    assert split.out.startswith("month,rater")
