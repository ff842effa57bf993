import subprocess
import sys

import pytest

from tests.provider import Completion, Fault
from tests.run.studies import imported, make_study

pytestmark = pytest.mark.slow

WATCHED_RUN = """
import sys

def watch(event, args):
    host = args[0] if event == "socket.getaddrinfo" else args[1][0] if event == "socket.connect" else None
    if host not in (None, "127.0.0.1"):
        print(f"contacted {host}", file=sys.stderr)
        raise OSError("blocked")

sys.addaudithook(watch)
from arena._cli.main import main

sys.exit(main(["run", "--study", sys.argv[1]]))
"""


def test_a_run_contacts_only_its_models_and_litellm_prints_nothing(provider, study):
    provider.reply = lambda call: Fault(500) if call.number == 0 else Completion("[[A]]", usage=None)
    toml = provider.section("critics.a", model="hosted_vllm/meta-llama/llama-3-8b", prompt="alpaca")
    toml += provider.section("critics.b", model="openai/b", params={"api_key": "dummy"})
    make_study(study, toml + provider.section("judges.j"), items=1)
    finished = subprocess.run([sys.executable, "-c", WATCHED_RUN, study], capture_output=True, text=True)
    ours = ("Calls ", "critic ", "judge ")
    assert [line for line in finished.stderr.splitlines() if not line.startswith(ours)] == []
    starts = [line.split()[0] for line in finished.stdout.splitlines() if line]
    assert (finished.returncode, starts) == (0, ["role", "critic", "critic", "judge", "This"])


@pytest.mark.parametrize("flags", [["--dry-run"], []])
def test_each_address_key_and_file_of_code_is_named_before_it_is_used(
    cli, provider, study, monkeypatch, flags
):
    monkeypatch.setenv("OPENAI_API_KEY", "my-provider-key")
    monkeypatch.setenv("OTHER_SECRET", "my-other-secret")
    toml = provider.section("critics.a", api_key_env="OTHER_SECRET")
    toml += provider.section("critics.b", api_base=provider.url.replace("//", "//me:password@"))
    toml += provider.section("critics.p", model="litellm_proxy/p")
    toml += '[judges.j]\nmodel = "openai/j"\n[scorers.s]\nfunction = "theirs.py:score"\n'
    make_study(study, toml, items=1, critiques=imported("x"))
    (study / ".env").write_text(f"OPENAI_BASE_URL={provider.url}/elsewhere")
    (study / "theirs.py").write_text("import sys\nprint('ran', file=sys.stderr)\nscore = lambda sample: 1")
    finished = cli("run", *flags, "--study", study)
    lines = [line for line in finished.err.splitlines() if "through the proxy" not in line]
    assert lines[:5] == [
        f"Calls go to {provider.url}, with OTHER_SECRET: critics.a.",
        f"Calls go to {provider.url}, with no key: critics.b.",
        f"Calls go to {provider.url}, with OPENAI_API_KEY: critics.p.",
        f"Calls go to {provider.url}/elsewhere, with OPENAI_API_KEY: judges.j.",
        "The code in theirs.py is run: scorers.s.",
    ]
    assert ("ran" in lines) == (not flags)
    sent = {call.model: call.key for call in provider.calls if call.key.startswith("my-")}
    assert sent == ({} if flags else {"a": "my-other-secret", "p": "my-provider-key", "j": "my-provider-key"})


def test_a_proxy_in_the_studys_variables_is_named(cli, provider, study, monkeypatch):
    monkeypatch.delenv("https_proxy", raising=False)
    monkeypatch.delenv("HTTPS_PROXY", raising=False)
    make_study(study, provider.section("critics.c"))
    (study / ".env").write_text(f"HTTPS_PROXY={provider.url}/proxy")
    assert f"{provider.url}/proxy" in cli("run", "--dry-run", "--study", study).err


def test_params_cannot_send_another_providers_key(cli, provider, study, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "my-provider-key")
    make_study(study, provider.section("critics.c", params={"custom_llm_provider": "anthropic"}))
    finished = cli("run", "--study", study)
    assert (finished.code, provider.count, "Remove it from params" in finished.err) == (1, 0, True)
