import socket

from tests.support.command import collector
from tests.support.fib_app import fib_app, fib_calls, site
from tests.support.recording import stored_profiles, write_app


def findings(*arguments, **options):
    lines = collector("doctor", *arguments, **options).stdout.splitlines()
    return [(line[:9].strip(), line[9:21].strip(), line[21:]) for line in lines]


def test_a_healthy_app_gets_a_trial_that_is_not_kept(tmp_path):
    found = findings(fib_app(tmp_path / "app", "fib(10)"), "--port", "0")
    assert {level for level, subject, _ in found if subject != "Profile"} == {"ok"}
    assert ("ok", "Recording", f"{fib_calls(10)} calls (wasm) on the shared clock. Threads: main.") in found
    assert stored_profiles() == []


def test_everything_wrong_with_a_machine_is_listed_at_once(tmp_path):
    write_app(tmp_path, {"pyproject.toml": "[tool.collector]\nnative = 'yes'", "file": ""})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = ("--port", taken.getsockname()[1], "--store", "file/store", "--browser-path", "file")
        found = findings(*flags, cwd=tmp_path, expect=1)
    levels = {subject: level for level, subject, _ in found}
    assert levels == {"Install": "ok", "Port": "warning"} | dict.fromkeys(
        ["Browser", "Settings", "Store"], "problem"
    )


def test_a_sites_headers_and_errors_get_their_remedies(tmp_path):
    app = fib_app(tmp_path / "app", "fib(3); throw new Error('no such row')")
    with site(app, {"Content-Security-Policy": "default-src 'self'; script-src * 'unsafe-eval'"}) as url:
        text = "\n".join(text for level, _, text in findings(url, "--port", "0") if level == "warning")
    assert "Add `connect-src http://127.0.0.1:0 ws://127.0.0.1:0`, `worker-src blob:`, or use" in text
    assert "not cross-origin isolated" in text
    assert "no such row" in text
