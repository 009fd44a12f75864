"""A large timeline is drawn from an outline, which must show what the full index would."""

import numpy as np
import pytest

from benchmarks.large_profile import bushy_parents, write_large_profile
from collector.analysis.startup import startup_of
from collector.model.timeline import Spans
from collector.present.views import timelines
from collector.store import outline
from collector.store.reader import open_profile
from collector.store.writer import ProfileWriter


@pytest.mark.parametrize("is_kept", [False, True])
def test_an_outline_has_every_bar_of_a_pixel_and_leaves_no_busy_place_blank(tmp_path, monkeypatch, is_kept):
    if is_kept:
        monkeypatch.setattr(outline, "QUICKLY_INDEXED", 0)
    monkeypatch.setattr(timelines, "QUICKLY_INDEXED", 0)
    profile = open_profile(write_large_profile(tmp_path / "large.wprof", bushy_parents(20_000), 5))
    assert (profile.detail.outline(0) is not None) == is_kept
    outlined, full = timelines.Timelines(profile), timelines.Timelines(profile).lane(0)
    extent, pixels = outlined.extent, 300
    assert len(outlined.visible(0, 0, extent, pixels)[0]) < len(full) / 2
    for start, end in [(0, extent), (-500, 60_000), (20_000, 50_000), (30_000, 30_400), (extent / 2, extent)]:
        lane, rows = outlined.visible(0, start, end, pixels)
        assert rows == full.row_count
        assert (np.diff(lane.keys) > 0).all()
        pixel = (end - start) / pixels
        got, wanted = (one.bars(one.overlapping(int(start), int(end))) for one in (lane, full))
        wide = wanted.end - wanted.start >= pixel
        assert set(zip(wanted.node[wide], wanted.end[wide], strict=True)) <= set(
            zip(got.node, got.end, strict=True)
        )
        ends = got.row * 2 * extent + got.end
        inside = (wanted.row * 2 * extent + wanted.end)[wanted.end < end - pixel]
        assert (ends[np.searchsorted(ends, inside)] - inside <= pixel).all()


def test_a_kept_outline_changes_no_figure_and_is_not_used_once_the_timeline_has_grown(tmp_path, monkeypatch):
    def write(name):
        return write_large_profile(tmp_path / name, bushy_parents(2000), 3, as_app=True)

    plain = open_profile(write("plain.wprof"))
    monkeypatch.setattr(outline, "QUICKLY_INDEXED", 0)
    kept = open_profile(path := write("kept.wprof"))
    assert kept.detail.outline(0).has_all_roots
    assert startup_of(kept) == startup_of(plain)
    writer = ProfileWriter(path)
    writer.add_spans(Spans(0, *np.array([[0], [0], [9_000_000], [9_000_001]])))
    writer.commit()
    assert open_profile(path).detail.outline(0) is None
