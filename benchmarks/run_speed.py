"""How fast a run and a judge's reward call a loopback provider, and whether a run's memory stays flat.

python -m benchmarks.run_speed [--memory | --reward]
"""

import argparse
import asyncio
import multiprocessing
import resource
import statistics
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import arena
from arena._folder import StudyFolder
from arena._models.served.client import close_connections, load_litellm
from arena._prompts.template import load_prompt
from arena._run.run import run
from tests.provider import Provider
from tests.run.studies import imported, make_study

SLOTS = 32
CRITICS = "abcde"
CALLS_PER_ITEM = len(CRITICS) * (len(CRITICS) - 1)


def _serve(delay, pipe):
    with Provider(
        lambda call: time.sleep(delay) or "The first is right. [[A]]", keep_calls=False
    ) as provider:
        pipe.send(provider.section("judges.j", concurrency=SLOTS))
        pipe.recv()


@contextmanager
def judge_section(delay) -> Iterator[str]:
    """The provider has a process of its own, so that it takes no time from the client's."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(delay, theirs), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.send(None)
        process.join()


def run_rate(section, calls):
    """Calls a second over a whole run, with its planning, its first call alone and its last commit."""
    with tempfile.TemporaryDirectory() as path:
        folder = StudyFolder(
            make_study(Path(path), section, items=calls // CALLS_PER_ITEM, critiques=imported(CRITICS))
        )
        started = time.perf_counter()
        result = run(folder, progress=False)
        assert result.complete and result.calls == calls, result
        return calls / (time.perf_counter() - started)


def bare_rate(section, calls):
    """The same requests from a loop that stores nothing."""
    judge = tomllib.loads(section)["judges"]["j"]
    prompt = load_prompt(None, "pairwise")
    text = prompt.render(dict.fromkeys(prompt.variables, "Text."))
    left = iter(range(calls))

    async def slot():
        for _ in left:
            await load_litellm().acompletion(
                model=judge["model"],
                api_base=judge["api_base"],
                messages=[{"role": "user", "content": text}],
                num_retries=0,
                max_retries=0,
                **prompt.params,
            )

    async def loop():
        await asyncio.gather(*(slot() for _ in range(SLOTS)))
        await close_connections()

    started = time.perf_counter()
    asyncio.run(loop())
    return calls / (time.perf_counter() - started)


def reward_times(section, groups):
    """The seconds, and the seconds of CPU, that a new judge takes to reward groups of four completions."""
    reward = arena.Judge(**tomllib.loads(section)["judges"]["j"]).reward()
    questions = [f"Question {n}?" for n in range(groups) for _ in range(4)]
    texts = [f"Text {n}." for n in range(4 * groups)]
    started, cpu = time.perf_counter(), time.process_time()
    assert reward(questions, texts, question=questions, answer=questions) == [0.5] * len(texts)
    return time.perf_counter() - started, time.process_time() - cpu


def rewards():
    with judge_section(0.5) as section:
        reward_times(section, 1)
        seconds, cpu = map(
            statistics.median, zip(*(reward_times(section, 16) for _ in range(3)), strict=True)
        )
        share = 16 * 12 / seconds / (2 * SLOTS)
        print(f"16 groups, {SLOTS} slots, 0.5 s replies: {share:.0%} of the most possible")
        print(f"160 groups take {reward_times(section, 160)[1] / cpu:.1f} times the CPU")


def peak_megabytes(section, calls):
    run_rate(section, calls)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="compare 10,000 calls with 100,000 instead")
    parser.add_argument("--reward", action="store_true", help="time judge.reward() instead")
    options = parser.parse_args()
    if options.reward:
        rewards()
        return
    if options.memory:
        with judge_section(0) as section:
            for calls in (10_000, 100_000):
                with multiprocessing.get_context("spawn").Pool(1) as fresh:
                    print(
                        f"{calls:,} calls: peak {fresh.apply(peak_megabytes, (section, calls)):.0f} MB",
                        flush=True,
                    )
        return
    with judge_section(0) as section:
        run_rate(section, 100)
        rates = [(bare_rate(section, 1500), run_rate(section, 1500)) for _ in range(3)]
    bare, ours = map(statistics.median, zip(*rates, strict=True))
    print(
        f"Instant replies: {ours:.0f} calls/s, a bare litellm loop {bare:.0f}: {ours / bare:.0%}", flush=True
    )
    with judge_section(0.5) as section:
        rate = run_rate(section, 2560)
    print(f"{SLOTS} slots, 0.5 s replies: {rate:.1f} calls/s, {rate / (2 * SLOTS):.0%} of the most possible")


if __name__ == "__main__":
    main()
