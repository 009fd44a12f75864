"""A message past a limit, or malformed, is refused clearly and ends only its own connection."""

import http.client
import struct
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed

from collector.capture.ingest.recording import MAX_THREADS, Recording
from collector.capture.ingest.wire import (
    MAX_DEPTH,
    MAX_MESSAGE_BYTES,
    MAX_NAME_LENGTH,
    Fields,
    Hello,
    WireError,
)
from collector.model.profile import ProfileInfo
from collector.server.page.app import MAX_UPLOAD_BYTES
from collector.server.page.socket import MAX_CONNECTIONS
from tests.support.recording import (
    calls_of,
    ended_profiles,
    eventually,
    serve,
    wait_until_stored,
    warnings_of,
)
from tests.support.wire import RUNTIME, client, function, hello, time_slice

ONE_NODE = [(-1, 1)]
REFUSED = [
    (b"\xc1", "not valid msgpack"),
    ("text", "text, not binary"),
    (b"\x91\x01", "not a map"),
    ({"type": "novel"}, "novel"),
    (function(2, "x" * (MAX_NAME_LENGTH + 1)), f"at most {MAX_NAME_LENGTH} characters"),
    (function(1 << 40, "f"), "id must be a number"),
    ({"type": "module", "firstId": 2, "count": 1 << 40, "hash": "0" * 64}, "count must be a number"),
    (time_slice([(0, 1)]), "before its parent"),
    (time_slice(ONE_NODE, [(7, 1, 0, 1)]), "never sent"),
    (time_slice(ONE_NODE, [(0, float("nan"), 0, 1)]), "out of range"),
    (time_slice(ONE_NODE, stack=[(0, 0)] * (MAX_DEPTH + 1)), f"deeper than {MAX_DEPTH}"),
]


def test_bad_messages_leave_another_recording_alone():
    with serve() as served:
        with client(served) as good:
            good.greet(url="http://localhost/good")
            good.send(RUNTIME, function(1, "app.f"), time_slice(ONE_NODE, [(0, 3, 0, 9)]))
            for number, (message, reason) in enumerate(REFUSED):
                with client(served) as bad:
                    bad.greet(recording=f"bad {number}")
                    bad.send(function(1, "app.f"))
                    bad.send(message) if isinstance(message, dict) else bad.socket.send(message)
                    assert reason in bad.reply("refused")["reason"]
            with client(served) as bad, pytest.raises(ConnectionClosed, match="too big"):
                bad.greet(recording="huge")
                # Only the header: closing on unread bytes resets the connection, which loses the reason.
                bad.socket.socket.sendall(struct.pack("!BBQ4x", 0x82, 0xFF, MAX_MESSAGE_BYTES + 1))
                bad.reply("refused")
            good.send(
                time_slice([], [(0, 5, 0, 12)], first_node=1, start=100, end=200),
                {"type": "end", "time": 200},
            )
        (profile,) = ended_profiles()
    assert (calls_of(profile, "app.f"), profile.info.complete) == (5, True)


def test_a_shim_of_another_version_is_told_where_to_get_this_one():
    with serve() as served, client(served) as page:
        assert "Load /shim.js from this collector" in page.greet(version=99)["reason"]


@pytest.mark.integration
def test_connections_past_the_limit_are_refused_until_one_closes():
    def is_welcome():
        with client(served) as page, suppress(ConnectionClosed):
            return page.greet()["type"] == "welcome"

    with serve() as served, ExitStack() as stack:
        pages = []
        for number in range(MAX_CONNECTIONS):
            pages.append(stack.enter_context(client(served)))
            pages[-1].greet(thread=str(number))
        with client(served) as extra:
            assert "Close some tabs" in extra.greet(thread="extra", name="worker late")["reason"]
        pages[1].send(RUNTIME)
        wait_until_stored(lambda profile: "'worker late'" in warnings_of(profile).get("threads-refused", ""))
        pages[0].socket.close()
        eventually(is_welcome)


def test_threads_past_the_limit_are_counted(tmp_path):
    recording = Recording(tmp_path / "run.wprof", ProfileInfo("id"), [], None)
    refused = 0
    for number in range(MAX_THREADS + 3):
        try:
            recording.join(Hello.read(Fields(hello(thread=str(number), name=f"worker {number}"))))
        except WireError:
            refused += 1
    recording.commit("finished")
    (notice,) = (each for each in recording.info.warnings if each.code == "threads-refused")
    assert (refused, notice.fields["count"], recording.info.complete) == (3, 3, False)
    assert [each.code for each in recording.info.warnings].count("cut-off") == 1


def test_a_module_past_the_limit_is_refused_before_it_is_read():
    with serve() as served:
        connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=60)
        connection.request(
            "POST", "/page/dotnet/layout", headers={"Content-Length": str(MAX_UPLOAD_BYTES + 1)}
        )
        response = connection.getresponse()
        assert response.status == 413
        assert "larger than 1024 MB" in response.read().decode()
        connection.close()
