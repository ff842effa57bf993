import json
import subprocess
import sys
import threading
import tomllib
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import arena
from arena._core.assets import shipped
from arena._scaffold import example
from tests.models.tiny import need_extras
from tests.needs import lacking
from tests.provider import Provider

pytestmark = pytest.mark.slow

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS = ("--critic", "hosted_vllm/good", "--critic", "hosted_vllm/poor", "--judge", "hosted_vllm/fair")


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def reply(call):
    if call.model in ("good", "poor"):
        return {"good": "The second step is mistaken.", "poor": "Lovely."}[call.model]
    good_is_first = call.prompt.index("second step") < call.prompt.index("Lovely.")
    return "[[A]]" if good_is_first or call.model == "first" else "[[B]]"


@pytest.fixture
def provider(monkeypatch):
    with Provider(reply) as served:
        monkeypatch.setenv("HOSTED_VLLM_API_BASE", served.url)
        yield served


@pytest.fixture
def report(cli):
    return lambda *where: json.loads(cli("report", *where, "--format", "json").out)


def test_the_example_covers_every_kind_of_error_from_its_first_seven_items():
    items = lines(shipped("data") / "items.jsonl")
    kinds = ["arithmetic", "deduction", "consistency with context", "veracity", "redundancy", "common sense"]
    assert Counter(item["category"] for item in items) == dict.fromkeys([*kinds, "no error"], 6)
    assert len({item["category"] for item in items[:7]}) == 7
    assert len({item["question"] for item in items}) == len({item["item_id"] for item in items}) == 42
    assert all(item["answer"] and item["reference_answer"] and item["reference_critique"] for item in items)
    assert all(item["answer_correct"] is (item["category"] in ("no error", "redundancy")) for item in items)


def test_the_demo_ranks_named_models_and_a_second_run_makes_no_call(cli, provider, report, tmp_path):
    demo = cli("demo", tmp_path, "--items", 3, *MODELS)
    assert demo.code == 0, demo.err
    assert len(provider.calls) == 3 * (2 + 2)
    assert "fair picked the critique shown first in 50%" in demo.out and "100% of pairs alike" in demo.out
    assert f"arena serve --study {tmp_path}" in demo.out
    assert "weak" not in demo.out
    assert [row["critic"] for row in report("--study", tmp_path)["leaderboard"]] == ["good", "poor"]

    assert cli("demo", tmp_path, "--items", 3).code == 0
    assert len(provider.calls) == 12
    assert cli("demo", tmp_path, "--items", 4, *MODELS).code == 0
    assert len(provider.calls) == 16


def test_another_judge_reuses_the_critiques_and_its_bias_is_shown(cli, provider, tmp_path):
    cli("demo", tmp_path, "--items", 2, *MODELS)
    demo = cli("demo", tmp_path, "--items", 2, *MODELS[:-1], "hosted_vllm/first")
    assert Counter(call.model for call in provider.calls) == {"good": 2, "poor": 2, "fair": 4, "first": 4}
    assert "first picked the critique shown first in 100%" in demo.out and " 0% of pairs alike" in demo.out


def test_the_demo_leaves_a_real_study_and_a_users_edits_alone(cli, provider, tmp_path):
    cli("init", tmp_path / "real")
    assert "holds another study" in cli("demo", tmp_path / "real", *MODELS).err
    assert "holds another study" in cli("demo", tmp_path / "real", "--recorded").err

    cli("demo", tmp_path, "--items", 1, *MODELS)
    with (tmp_path / "arena.toml").open("a") as config:
        config.write("# Mine.\n")
    assert "has been edited" in cli("demo", tmp_path, "--judge", "hosted_vllm/first").err
    assert cli("demo", tmp_path, "--items", 1).code == 0
    assert (tmp_path / "arena.toml").read_text().endswith("# Mine.\n")


def test_the_demo_stays_out_of_a_shared_database(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("arena._folder.open_database", lambda *where: pytest.fail("It was opened."))
    monkeypatch.setenv("ARENA_DATABASE", "postgresql:///crowd")
    demo = cli("demo", tmp_path / "demo", "--recorded")
    assert demo.code == 1 and "ARENA_DATABASE is set" in demo.err
    assert not (tmp_path / "demo").exists()


def test_on_a_terminal_the_demo_opens_the_live_arena(cli, provider, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("arena._cli.commands.demo_command._on_a_terminal", lambda: True)
    monkeypatch.setattr(
        "arena._web.server.serve",
        lambda folder, **how: opened.append((folder.path, how["open_browser"], how["play"])),
    )
    cli("demo", tmp_path, "--items", 1, "--no-serve", *MODELS)
    assert not opened
    cli("demo", tmp_path, "--items", 1)
    assert opened == [(tmp_path, True, True)]


def test_without_torch_the_default_demo_says_what_to_install(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    demo = cli("demo", tmp_path)
    assert demo.code == 1 and "pip install" in demo.err and "arena demo --recorded" in demo.err
    config = tomllib.loads((tmp_path / "arena.toml").read_text())
    assert [s["model"][:6] for role in ("critics", "judges") for s in config[role].values()] == ["local/"] * 4


def test_the_demo_reads_critiques_only_where_it_needs_torch_anyway(tmp_path):
    assert list(example.live_study(tmp_path / "a", [], ["hosted_vllm/fair"], 1).config.scorers) == ["reader"]
    served = example.live_study(tmp_path / "b", ["hosted_vllm/x", "hosted_vllm/y"], ["hosted_vllm/fair"], 1)
    assert not served.config.scorers


def test_the_pandalm_demo_sets_real_judges_against_real_votes(
    cli, tmp_path, report, shared_data, monkeypatch
):
    published = shared_data / "peers" / "pandalm"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=published)
    ) as files:
        threading.Thread(target=files.serve_forever).start()
        url = f"http://127.0.0.1:{files.server_port}"
        monkeypatch.setattr("arena._scaffold.pandalm.REPOSITORY", url)
        try:
            missing = cli("demo", tmp_path, "--pandalm", "--from", f"{url}/elsewhere")
            demo = cli("demo", tmp_path, "--pandalm")
        finally:
            files.shutdown()
    assert missing.code == 1 and "404" in missing.err and "--from FOLDER" in missing.err
    assert demo.code == 0 and "Wang et al. 2023" in demo.out
    assert cli("demo", tmp_path, "--pandalm").out == demo.out  # with the server gone
    assert cli("demo", tmp_path, "--pandalm", "--from", published).out == demo.out
    agreement = {
        row["rater"]: row["agreement"]
        for row in report("--study", tmp_path)["agreement"]
        if row["other"] == "humans"
    }
    assert agreement == pytest.approx({"gpt-3.5-turbo": 0.7156, "pandalm-7b": 0.6677}, abs=5e-5)


@pytest.mark.parametrize(("judges", "items"), [([], 7), (["hosted_vllm/fair"], 10)])
def test_an_embedded_judge_gets_fewer_items(tmp_path, judges, items):
    example.live_study(tmp_path, [], judges, None)
    assert arena.Study.open(tmp_path).status().items == items


def test_the_recorded_example_has_four_critics_three_judges_and_no_people(report):
    recorded = report(shipped("data") / "recorded")
    assert [(row["kind"], row["verdicts"]) for row in recorded["raters"]] == [("judge", 10 * 12)] * 3
    assert [(row["wrong"], row["right"]) for row in recorded["detection"]] == [(30, 12)] * 4
    assert Counter(row["rater"] for row in recorded["leaderboard"])["panel"] == 4


def test_the_recorded_demo_needs_no_torch(tmp_path, report):
    code = "import sys; from arena._cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    demo = subprocess.run(
        [sys.executable, "-c", code, "demo", "--recorded"], cwd=tmp_path, capture_output=True, text=True
    )
    assert demo.returncode == 0, demo.stderr
    assert "is weak" in demo.stdout and "arena serve --study demo-recorded" in demo.stdout
    assert (
        report("--study", tmp_path / "demo-recorded")["leaderboard"]
        == report(shipped("data") / "recorded")["leaderboard"]
    )


def test_a_real_small_model_answers_critiques_and_judges(cli, tmp_path):
    need_extras()
    from arena._core.errors import ArenaError
    from arena._models.call import Request
    from arena._models.embedded.networks.language import LanguageModel

    try:
        model = LanguageModel(SMALL)
    except ArenaError:
        lacking(f"{SMALL}, from the Hugging Face hub")
    france, italy = model.generate(
        [
            Request(f"What is the capital of {land}?", params={"max_tokens": 16})
            for land in ("France", "Italy")
        ]
    )
    assert "Paris" in france.text and "Rome" in italy.text and france.finish_reason == "stop"

    cli("init", tmp_path, "--judge", f"local/{SMALL}")
    with (tmp_path / "arena.toml").open("a") as config:
        config.write(f'[critics.small]\nmodel = "local/{SMALL}"\nparams = {{ max_tokens = 12 }}\n')
    (tmp_path / "items.csv").write_text("item_id,question,answer\n1,What is 2 + 2?,5\n")
    (tmp_path / "critiques.csv").write_text("item_id,critic,critique\n1,person,Wrong: it is 4.\n")
    cli("import", tmp_path / "items.csv", tmp_path / "critiques.csv", "--study", tmp_path)
    run = cli("run", "--study", tmp_path)
    assert run.code == 0, run.err
    cli("export", tmp_path / "out", "--study", tmp_path)
    verdicts = lines(tmp_path / "out" / "verdicts.jsonl")
    assert sorted(verdict["critic_a"] for verdict in verdicts) == ["person", "small"]
    assert all(0 < verdict["p_a"] < 1 for verdict in verdicts)
