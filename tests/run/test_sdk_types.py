"""What is sent to the mocks, and what they answer, checked against the types in the providers' own SDKs."""

import json
import types
import typing
from collections.abc import Iterable

import openai.types
import pytest
from anthropic.types import message_create_params, messages
from google.genai import types as google
from openai.types.chat import ChatCompletion, completion_create_params
from openai.types.responses import Response, response_create_params
from typing_extensions import get_type_hints, is_typeddict

from arena import Study
from tests.provider import Completion
from tests.run.studies import imported, make_study

pytestmark = pytest.mark.slow

SCHEMA = {"type": "json_schema", "json_schema": {"name": "v", "schema": {"type": "object", "properties": {}}}}


def misfit(value, kind):
    """Why JSON is not of this request type, or None. Unlike pydantic, it refuses an unknown key."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        causes = [misfit(value, part) for part in parts]
        return "; ".join(dict.fromkeys(causes)) if all(causes) else None
    if origin is typing.Literal:
        return None if value in parts else f"{value!r} is not one of {parts}"
    if is_typeddict(kind) and isinstance(value, dict):
        fields = get_type_hints(kind)
        marked = get_type_hints(kind, include_extras=True)
        required = {key for key, field in marked.items() if typing.get_origin(field) is typing.Required}
        odd = (value.keys() - fields.keys()) | (required - value.keys())
        causes = (misfit(inner, fields[key]) for key, inner in value.items())
        return f"{kind.__name__}: {sorted(odd)}" if odd else next(filter(None, causes), None)
    if isinstance(value, list) and origin not in (None, dict) and issubclass(origin, Iterable):
        return next(filter(None, (misfit(inner, parts[0]) for inner in value)), None)
    plain = {float: int | float}.get(kind, origin or kind)
    fits = not is_typeddict(kind) and origin is not Iterable and isinstance(value, plain)
    return None if fits else f"{value!r:.40} is no {kind}"


def test_the_check_finds_a_stray_key_a_missing_key_and_a_wrong_value():
    kind = message_create_params.MessageCreateParamsNonStreaming
    good = {"model": "m", "max_tokens": 1, "messages": [{"role": "user", "content": "Hi."}]}
    assert misfit(good, kind) is None
    assert "json_mode" in misfit({**good, "json_mode": True}, kind)
    assert "max_tokens" in misfit({"model": "m", "messages": []}, kind)
    assert "robot" in misfit({**good, "messages": [{"role": "robot", "content": "Hi."}]}, kind)


def batched(hosted, study, model, **keys):
    """The bodies of a judge's calls, and each exchange with the mock by its name."""
    hosted.reply = lambda call: Completion("[[A]]", chances={"A": 0.9, "B": 0.1})
    make_study(study, hosted.of(model, "judges.j", **keys), items=1, critiques=imported("xy"))
    assert Study.open(study).run(batch=True).complete
    assert (hosted.count, hosted.usual_calls) == (2, 0)
    return [call.body for call in hosted.calls], {each.name: each for each in hosted.exchanges}


@pytest.mark.parametrize(
    ("model", "keys"),
    [
        ("openai/gpt-5.4", {"params": {"reasoning_effort": "high", "response_format": SCHEMA}}),
        ("openai/gpt-5.6", {"mode": "logprob"}),
        ("azure/prod", {"base_model": "gpt-5.4", "mode": "logprob"}),
        ("openai/gpt-5.4-pro", {"params": {"reasoning_effort": "high", "response_format": SCHEMA}}),
    ],
)
def test_openai(hosted, study, model, keys):
    bodies, exchanges = batched(hosted, study, model, **keys)
    request, reply = completion_create_params.CompletionCreateParamsNonStreaming, ChatCompletion
    if model.endswith("-pro"):
        request, reply = response_create_params.ResponseCreateParamsNonStreaming, Response
    assert [misfit(body, request) for body in bodies] == [None, None]
    openai.types.FileObject.model_validate(exchanges["openai_upload"].reply)
    openai.types.FileDeleted.model_validate(exchanges["openai_delete"].reply)
    for name in ("openai_create", "openai_batch"):
        openai.types.Batch.model_validate(exchanges[name].reply)
    if model.startswith("openai/"):  # Azure's route has no /v1
        assert misfit(json.loads(exchanges["openai_create"].sent), openai.types.BatchCreateParams) is None
    results = b"".join(each.reply for each in hosted.exchanges if each.name == "openai_results").splitlines()
    assert len([reply.model_validate(json.loads(line)["response"]["body"]) for line in results]) == 2


@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("claude-haiku-4-5", {"reasoning_effort": "high", "stop": ["###"]}),
        ("claude-sonnet-4-6", {"reasoning_effort": "high"}),
        ("claude-haiku-4-5", {"response_format": SCHEMA}),
    ],
)
def test_anthropic(hosted, study, model, params):
    bodies, exchanges = batched(hosted, study, f"anthropic/{model}", params=params)
    if "response_format" in params:
        # litellm sends the beta's name for this key, which the SDK has since moved into output_config.
        assert "structured-outputs" in exchanges["anthropic_create"].headers["anthropic-beta"]
        for body in bodies:
            body["output_config"] = {"format": body.pop("output_format")}
    kind = message_create_params.MessageCreateParamsNonStreaming
    assert [misfit(body, kind) for body in bodies] == [None, None]
    for name in ("anthropic_create", "anthropic_batch"):
        messages.MessageBatch.model_validate(exchanges[name].reply)
    results = exchanges["anthropic_results"].reply.splitlines()
    assert len([messages.MessageBatchIndividualResponse.model_validate_json(line) for line in results]) == 2


def test_gemini(hosted, study):
    """Its SDK's types refuse unknown keys themselves."""
    params = {"reasoning_effort": "high", "response_format": SCHEMA, "stop": ["###"]}
    bodies, exchanges = batched(hosted, study, "gemini", params=params)
    for body in bodies:
        assert body.keys() == {"model", "contents", "generationConfig"}
        google.Content.model_validate(body["contents"][0])
        google.GenerationConfig.model_validate(body["generationConfig"])
    rows = exchanges["gemini_batch"].reply["response"]["inlinedResponses"]["inlinedResponses"]
    assert len([google.InlinedResponse.model_validate(row) for row in rows]) == 2
