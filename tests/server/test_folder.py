"""A built app is served as the server that it was built for would serve it."""

import gzip
import mimetypes
from contextlib import contextmanager

import brotli
import httpx
import pytest
from websockets.sync.client import connect

from collector.server.app_host.target import Target
from collector.server.http.access import Access
from collector.server.listener import LOOPBACK, bind, serving, url_of
from collector.server.ui import Catalog
from collector.server.ui.app import create_ui_app
from collector.store.folder import Store
from tests.support.command import ROOT, collector
from tests.support.fib_app import fib_app, fib_calls, fib_module
from tests.support.recording import record, write_app

PACKERS = {"gz": gzip.compress, "br": brotli.compress}


@contextmanager
def client_of(app):
    with (
        bind(LOOPBACK, 0) as listening,
        serving(app, listening),
        httpx.Client(base_url=url_of(listening), trust_env=False, follow_redirects=True) as client,
    ):
        yield client


def hosted(folder, files):
    return client_of(Target.parse(str(write_app(folder, files))).app(print))


@pytest.mark.parametrize(
    ("page", "entry"),
    [
        ('<base href="/shop/">', "/shop/"),
        ("<BASE HREF='/a/my%20shop/index.html'>", "/a/my%20shop/"),
        ('<script type="module" src="/shop/assets/app.js?v=1"></script>', "/shop/"),
        ('<base href="/"><script src="/assets/app.js"></script>', "/"),
        ('<base href="/assets/">', "/"),
        ('<!-- <base href="/shop/"> --><script src="//cdn.example/assets/app.js"></script>', "/"),
    ],
)
def test_an_app_is_served_under_the_path_that_it_was_built_for(tmp_path, page, entry):
    with hosted(tmp_path, {"index.html": page, "assets/app.js": "code"}) as client:
        assert Target.parse(str(tmp_path)).entry == entry
        assert Target.parse(str(tmp_path / "index.html")).entry == f"{entry}index.html"
        assert client.get(f"{entry}assets/app.js").text == "code"
        for path in (entry, entry.rstrip("/"), f"{entry}cart/7"):
            assert client.get(path, headers={"accept": "text/html"}).text == page


def test_a_compressed_build_with_a_base_path_is_recorded(tmp_path):
    code = b"""WebAssembly.instantiateStreaming(fetch("a.wasm.br"))
        .then(({ instance }) => (window.done = instance.exports.fib(9)))"""
    files = {
        "index.html": '<base href="/shop/"><script src="a.framework.js.gz"></script>',
        "a.framework.js.gz": gzip.compress(code),
        "a.wasm.br": brotli.compress(fib_module()),
    }
    report = record(write_app(tmp_path / "app", files), tmp_path / "run.wprof", "--until", "window.done")
    assert report.figure("fib") == fib_calls(9)


def test_a_file_that_is_missing_is_named(tmp_path):
    (fib_app(tmp_path / "app") / "fib.wasm").unlink()
    said = collector("record", tmp_path / "app", "--console", "--duration", 1, expect=1).stderr
    assert "/fib.wasm (404)" in said
    assert "/fib.wasm)" in said


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize(
    ("asked", "stored", "others", "destination", "unpacked_type"),
    [
        ("a.js.{}", "a.js", {}, "script", "text/javascript"),
        ("a.wasm", "a.wasm", {}, "empty", "application/wasm"),
        ("a.wasm.{}", "a.wasm", {}, "empty", "application/wasm"),
        ("a.data.{}", "a.data", {"a.framework.js.{}": ""}, "empty", "application/octet-stream"),
        ("a.wasm.{}", "a.wasm", {"a.wasm": ""}, "empty", None),
        ("a.wasm.{}", "a.wasm", {"js/app.js": "new DecompressionStream('gzip')"}, "empty", None),
        ("a.json.{}", "a.json", {}, "empty", None),
        ("a.tar.{}", "a.tar", {"a.framework.js.{}": ""}, "empty", None),
    ],
)
def test_who_unpacks_a_compressed_file(tmp_path, suffix, asked, stored, others, destination, unpacked_type):
    packed = PACKERS[suffix](b"content")
    files = {f"{stored}.{suffix}": packed, **{name.format(suffix): text for name, text in others.items()}}
    with hosted(tmp_path, files) as client:
        answer = client.get(asked.format(suffix), headers={"sec-fetch-dest": destination})
    assert answer.content == (b"content" if unpacked_type else packed)
    assert unpacked_type in (None, answer.headers["content-type"])


def test_a_page_is_found_without_its_suffix(tmp_path):
    files = {"index.html": "home", "about.html": "about", "blog.html": "blog", "blog/v1.2.html": "post"}
    with hosted(tmp_path, files) as client:
        pages = [client.get(path, headers={"accept": "text/html"}) for path in ("about", "blog", "blog/v1.2")]
    assert [page.text for page in pages] == ["about", "blog", "post"]


def test_a_page_keeps_its_own_charset(tmp_path):
    files = {"own.html": '<meta charset="shift_jis">', "none.html": "<p>", "a.js": "", "a.css": ""}
    with hosted(tmp_path, files) as client:
        charsets = [client.get(name).charset_encoding for name in files]
    assert charsets == [None, "utf-8", None, None]


def test_the_reload_socket_of_a_trunk_build_stays_open(tmp_path):
    page = "ws://{{__TRUNK_ADDRESS__}}{{__TRUNK_WS_BASE__}}.well-known/trunk/ws"
    with (
        hosted(tmp_path, {"index.html": page}) as client,
        connect(client.get("/").text, proxy=None) as socket,
    ):
        socket.send("ignored")
        assert socket.ping().wait(20)


def test_ranges(tmp_path):
    # By RFC 9110, section 14. A server may answer any of them with the whole file, but not refuse it.
    expected = {
        "bytes=2-4": (206, "234"),
        "bytes=-2": (206, "89"),
        "bytes=8-99": (206, "89"),
        "bytes=-99": (200, "0123456789"),
        "bytes=0-1,4-5": (200, "0123456789"),
        "rows=1-2": (200, "0123456789"),
    }
    with hosted(tmp_path, {"a.db": "0123456789"}) as client:
        answers = {text: client.get("a.db", headers={"range": text}) for text in expected}
        assert client.get("a.db", headers={"range": "bytes=10-"}).status_code == 416
    assert {text: (answer.status_code, answer.text) for text, answer in answers.items()} == expected


def test_types_do_not_come_from_the_system(tmp_path, monkeypatch):
    mimetypes.init()
    types = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}
    for suffix in (*types, ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    with hosted(tmp_path, {f"a{suffix}": "" for suffix in types}) as client:
        assert {suffix: client.get(f"a{suffix}").headers["content-type"] for suffix in types} == types
    script = next((ROOT / "collector/static/ui").glob("*.js"))
    with client_of(create_ui_app(Catalog.of_store(Store(tmp_path)), Access())) as client:
        assert client.get("/").headers["content-type"].startswith("text/html")
        assert client.get(f"/ui/{script.name}").headers["content-type"].startswith("text/javascript")
