"""Who may record, read and fetch. Every server here is the test's own, on loopback."""

import http.client
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.command import collector
from tests.support.fib_app import fib_app, open_app, site
from tests.support.recording import serve, write_app
from tests.support.synthetic import Call, write_profile
from tests.support.wire import client

TOKEN = "a-long-enough-secret"


def request(url, path, method="GET", **headers):
    """The path goes out exactly as written."""
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(url).port, timeout=60)
    connection.request(method, path, headers={name.replace("_", "-"): text for name, text in headers.items()})
    response = connection.getresponse()
    return response.status, response.read().decode(errors="replace")


@pytest.fixture
def stored():
    store = Path(os.environ["WASMSCOPE_STORE"])
    store.mkdir()
    write_profile(store / "kept.wprof", {"main": [Call("app.secret", 0, 10)]})
    return store / "kept.wprof"


def test_a_foreign_host_name_is_refused_everywhere(tmp_path):
    with serve(fib_app(tmp_path / "app")) as served:
        for url, path in [(served.ui, "/api/profiles"), (served.ui, "/shim.js"), (served.app, "/app.js")]:
            assert request(url, path, Host="localhost:1")[0] == 200
            assert request(url, path, Host="rebound.example")[0] == 403
            assert request(url, path, Host="localhost.example")[0] == 403


def test_only_loopback_and_allowed_origins_may_record():
    with serve("--allow-origin", "https://app.example") as served:
        for origin, answer in {
            "http://localhost:5173": "welcome",
            "https://app.example": "welcome",
            "https://app.example.org": "refused",
            "http://app.example": "refused",
            "null": "refused",
        }.items():
            with client(served, origin=origin) as page:
                reply = page.greet() if answer == "welcome" else page.reply("refused")
            assert reply["type"] == answer
            if answer == "refused":
                assert f"--allow-origin {origin}" in reply["reason"]
                assert request(served.ui, "/page/parting", "POST", Origin=origin)[0] == 403


def test_the_profiled_app_cannot_read_change_or_delete_profiles(chromium, tmp_path, stored):
    attempts = """async (api) => Promise.all([
        fetch(`${api}profiles`),
        fetch(`${api}profiles/kept/file`),
        fetch(`${api}profiles/kept`, { method: "DELETE" }),
        fetch(`${api}profiles/kept/label`, { method: "PUT", body: '{"label": "x"}' }),
        fetch(`${api}profiles`, { method: "POST", mode: "no-cors", body: "x" }),
    ].map((attempt) => attempt.then((response) => response.ok, () => false)))"""
    content = stored.read_bytes()
    with serve(fib_app(tmp_path / "app"), "--no-isolation") as served:
        page = open_app(chromium, served.app)
        assert page.evaluate(attempts, f"{served.ui}api/") == [False] * 5
        assert request(served.ui, "/api/profiles/kept", "DELETE", Origin=served.app.rstrip("/"))[0] == 403
        assert request(served.ui, "/api/profiles/kept/file", Sec_Fetch_Site="same-site")[0] == 403
        assert request(served.ui, "/api/profiles/kept/file")[0] == 200
        page.close()
    assert stored.read_bytes() == content


def test_binding_beyond_loopback_needs_a_token():
    assert "--token" in collector("serve", "--host", "0.0.0.0", expect=2).stderr
    assert "too short" in collector("serve", "--token", "short", expect=2).stderr


def test_the_token_reads_profiles_and_the_pages_token_only_records(stored):
    with serve("--token", TOKEN) as served:
        page_token = re.search(r"token=(\w+)", served.script_tag)[1]
        for bearer, status in [("", 401), (page_token, 401), (TOKEN, 200)]:
            assert request(served.ui, "/api/profiles", Authorization=f"Bearer {bearer}")[0] == status
        assert request(served.ui, "/shim.js")[0] == 401
        assert TOKEN not in request(served.ui, f"/shim.js?token={page_token}")[1]
        with pytest.raises(InvalidStatus), client(served):
            pass
        with client(served, f"/page/{page_token}") as page:
            assert page.greet()["type"] == "welcome"


def test_the_folder_server_stays_inside_and_hides_dotfiles(tmp_path):
    write_app(tmp_path, {"outside.txt": "SECRET", "app/.env": "SECRET", "app/.git/config": "SECRET"})
    app = fib_app(tmp_path / "app")
    (app / "out").symlink_to(tmp_path / "outside.txt")
    (app / "hidden").symlink_to(app / ".env")
    paths = (
        "/../outside.txt /%2e%2e/outside.txt /..%2foutside.txt /..%5coutside.txt /.env /%2eenv /.git/config"
    )
    with serve(app) as served:
        for path in [*paths.split(), "/out", "/hidden", "/app.js%00", f"/{tmp_path}/outside.txt"]:
            status, body = request(served.app, path)
            assert (status in (403, 404, 308), "SECRET" in body) == (True, False), path


def test_the_proxy_talks_only_to_its_upstream(tmp_path):
    write_app(tmp_path, {"app/file.txt": "upstream", "other/file.txt": "SECRET"})
    with site(tmp_path / "app") as upstream, site(tmp_path / "other") as other, serve(upstream) as served:
        authority = urlsplit(other).netloc
        assert request(served.app, "/file.txt", Host=authority) == (200, "upstream")
        for path in (f"{other}/file.txt", f"//{authority}/file.txt", f"/@{authority}/file.txt"):
            assert "SECRET" not in request(served.app, path)[1]
