"""Recording over an earlier profile."""

import pytest

from collector.capture.options import RecordingOptions
from collector.server.embedded import embedded_recording
from collector.store.folder import Store
from collector.store.reader import read_info


def test_the_new_profile_can_be_found_meanwhile_and_is_kept_after_a_failure(tmp_path):
    output = tmp_path / "run.wprof"
    output.write_text("earlier")
    with (
        pytest.raises(KeyboardInterrupt),
        embedded_recording(RecordingOptions(), Store(), output, label="new") as embedded,
    ):
        embedded.live.recording.writer.set_info(embedded.live.recording.info)
        embedded.live.recording.writer.commit()
        (draft,) = tmp_path.glob("run.*.wprof")
        assert (read_info(draft).label, output.read_text()) == ("new", "earlier")
        raise KeyboardInterrupt
    assert (list(tmp_path.glob("*.wprof")), read_info(output).label) == ([output], "new")


def test_a_recording_of_nothing_leaves_the_earlier_profile(tmp_path):
    output = tmp_path / "run.wprof"
    output.write_text("earlier")
    with embedded_recording(RecordingOptions(), Store(), output):
        pass
    assert (list(tmp_path.glob("*.wprof")), output.read_text()) == ([output], "earlier")
