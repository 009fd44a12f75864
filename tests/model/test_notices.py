"""A warning's kind and fields, from the page or the collector to the file."""

from collector.model import notices
from collector.model.profile import Notice
from collector.store.reader import open_profile
from tests.support.synthetic import Call, write_profile


def test_a_notice_has_its_kind_its_fields_and_its_sentence():
    notice = notices.refused(thread="main", fault="it lied")
    assert (notice.code, notice.fields) == ("refused", {"thread": "main", "fault": "it lied"})
    assert notice.message == "Thread 'main' was disconnected: it lied."


def test_only_a_marked_kind_leaves_a_runtime_unprofiled():
    assert notices.leaves_unprofiled(notices.native_unsupported(module="a.wasm", reason="it is new"))
    assert not notices.leaves_unprofiled(Notice("other-unsupported", "Text."))


def test_a_profile_keeps_the_fields(tmp_path):
    notice = notices.still_running(threads=["main", "größe"])
    path = write_profile(tmp_path / "a.wprof", {"main": [Call("app.main", 0, 10)]}, warnings=[notice])
    (read,) = open_profile(path).info.warnings
    assert (read, read.fields) == (notice, notice.fields)
