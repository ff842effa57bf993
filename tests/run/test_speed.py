import pytest

from arena._run.progress import Speed


def rates(count_at, until):
    pace = Speed()
    return [pace.rate(tick / 4, count_at(tick / 4)) for tick in range(until * 4 + 1)]


def test_a_steady_stream_has_its_true_rate():
    assert rates(lambda now: int(100 * now), until=90)[-1] == pytest.approx(100, rel=0.03)


def test_slow_batches_have_their_true_rate_all_the_way_between_them():
    def count_at(now):  # 16 results every 80 s, spread over two ticks
        return 8 * (int(now // 80) + int(max(now - 0.25, 0) // 80))

    seen = rates(count_at, until=400)
    assert set(seen[: 160 * 4]) == {0}
    assert seen[161 * 4 : 239 * 4] == pytest.approx([16 / 80] * 78 * 4)


def test_the_rate_falls_when_results_stop_coming():
    seen = rates(lambda now: int(min(now, 10)), until=200)
    assert [seen[10 * 4], seen[-1]] == pytest.approx([1, 9 / 190])
