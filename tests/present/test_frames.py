"""What the report says of frames."""

import json

import pytest
from markdown_it import MarkdownIt

from collector.analysis.frames import frames_of
from collector.analysis.sections import section_tree
from collector.store.reader import open_profile
from tests.support.game import write_game
from tests.support.in_process import run


@pytest.fixture
def game(tmp_path):
    return write_game(tmp_path / "game.wprof")


def test_the_first_screen_names_each_slow_frame_with_its_cause(game):
    lines = [" ".join(line.split()) for line in run("report", game).stdout.splitlines()]
    first = next(place for place, line in enumerate(lines) if line.startswith("Frames: "))
    assert lines[first].startswith("Frames: 3 of 40 over the budget of 16.7 ms; median 4.0 ms, p95 34.0 ms")
    assert lines[first + 1] == "Frames 10, 30 took up to 74.0 ms, in tick › <b>collide</b> ×708"
    assert lines[first + 2].startswith("Frame 20 took 34.0 ms, in no recorded function")


def test_a_picked_frame_is_set_against_a_usual_one(game):
    text = run("report", game, "--view", "frames", "--section", "frame", "--occurrence", "10").stdout
    rows = [line.split() for line in text.splitlines() if line.endswith(("tick", "draw", "</b>"))]
    assert rows == [
        ["54.0", "ms", "4.0", "ms", "1", "1", "tick"],
        ["50.8", "ms", "800", "µs", "508", "8", "<b>collide</b>"],
        ["3.0", "ms", "3.0", "ms", "1", "1", "draw"],
    ]


def test_the_json_has_the_figures_and_the_causes(game):
    frames = json.loads(run("report", game, "--view", "frames", "--format", "json").stdout)["frames"]
    assert (frames["count"], frames["over_budget"], frames["median_ms"]) == (40, 3, 4)
    cause = ["tick", "<b>collide</b>"]
    assert [(one["occurrence"], one["cause"]) for one in frames["slowest"]] == [
        (30, cause),
        (10, cause),
        (20, []),
    ]


def test_frames_within_budget_are_no_finding(tmp_path):
    text = run("report", write_game(tmp_path / "calm.wprof", frames=9)).stdout
    assert "Frames:" not in text
    assert "Slowest" not in text


@pytest.mark.parametrize(("period_us", "budget_us"), [(100_000, 16_667), (16_700, 16_667), (8_400, 8_333)])
def test_the_budget_follows_the_displays_rate(tmp_path, period_us, budget_us):
    profile = open_profile(write_game(tmp_path / "game.wprof", period_us=period_us))
    assert frames_of(profile).budget_us == budget_us


def test_very_many_frames_add_up_exactly_and_the_strip_keeps_the_worst(tmp_path):
    profile = open_profile(write_game(tmp_path / "long.wprof", frames=3000))
    assert section_tree(profile, "frame").calls.tolist() == [3000, 3000, 3000 * 8 + 500 + 700]
    assert {10, 20, 30} <= set(frames_of(profile).strip(600).tolist())


def test_names_stay_text_in_markdown(game):
    text = run("report", game, "--view", "frames", "--format", "markdown").stdout
    assert "<b>collide</b>" in text
    assert "<b>" not in MarkdownIt("commonmark").enable("table").render(text)
