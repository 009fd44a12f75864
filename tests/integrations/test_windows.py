"""The commands on Windows Python under Wine, with a Linux browser as the page."""

import json
import signal
import subprocess

import httpx

from tests.support import windows
from tests.support.fib_app import fib_app, fib_calls, open_app
from tests.support.recording import eventually, serve

STORE = r"\\server\share\my profiles"
SPOIL_THE_REGISTRY = """
import mimetypes, winreg
for suffix in (".js", ".mjs", ".wasm"):
    winreg.SetValueEx(winreg.CreateKey(winreg.HKEY_CLASSES_ROOT, suffix), "Content Type", 0, 1, "text/plain")
print(mimetypes.guess_type("a.js")[0])
"""
FIND_BROWSERS = "from collector.browser.chromium import installed_browsers; print(*installed_browsers())"


def test_the_commands_work_on_windows_python(chromium, tmp_path):
    python = ["wine", str(windows.python())]
    prefix = tmp_path / "wine"
    with windows.wine(prefix) as environment:
        app = fib_app(prefix / "drive_c/app")
        options = {"env": {**environment, "WASMSCOPE_STORE": STORE}, "cwd": app}

        def run(*arguments, expect=0):
            result = subprocess.run([*python, *arguments], input=b"", capture_output=True, **options)
            assert result.returncode == expect and b"Traceback" not in result.stderr, result.stderr
            return result.stdout.decode("cp1252")

        def collector(*arguments, expect=0):
            return run("-m", "collector", *arguments, expect=expect)

        share = prefix / "dosdevices/unc/server/share"
        share.mkdir(parents=True)
        assert run("-c", SPOIL_THE_REGISTRY).strip() == "text/plain"

        # As a wildcard, the filter would become `fib.wasm` and match no function.
        command = [*python, "-m", "collector"]
        windows_pipes = {"stdin": subprocess.PIPE, "encoding": "cp1252", **options}
        with serve(".", "--include", "fi*", command=command, **windows_pipes) as served:
            for count, n in enumerate((10, 12), 1):
                page = open_app(chromium, served.app)
                page.evaluate(f"fib({n})")
                page.goto("about:blank")
                assert page.errors == []
                eventually(lambda: "".join(served.log).count("Saved ") == count)  # noqa: B023
            script = next((windows.ROOT / "collector/static/ui").glob("*.js")).name
            answer = httpx.get(f"{served.ui}ui/{script}", trust_env=False)
            assert answer.headers["content-type"].startswith("text/javascript")
            served.stop(signal.SIGKILL)

        first, second = (line.split()[1].rstrip(":") for line in served.log if line.startswith("Saved "))
        assert len(list((share / "my profiles").glob("*.wprof"))) == 2
        listed = collector("list")
        assert first in listed and second in listed
        functions = json.loads(collector("report", first, "--format", "json"))["functions"]
        (fib,) = (function for function in functions if not function["sampled"])
        assert (fib["name"], fib["calls"]) == ("fib", fib_calls(10))
        assert "`- fib" in collector("report", second, "--all")
        compared = collector("compare", first, second, "--fail-over", "10%", expect=1)
        assert str(fib_calls(10)) in compared and str(fib_calls(12)) in compared
        collector("export", second, "--format", "speedscope", "-o", rf"{STORE}\run.json")
        exported = json.loads((share / "my profiles/run.json").read_text())
        assert "fib" in [frame["name"] for frame in exported["shared"]["frames"]]

        edge = prefix / "drive_c/Program Files (x86)/Microsoft/Edge/Application/msedge.exe"
        edge.parent.mkdir(parents=True)
        edge.touch()
        assert run("-c", FIND_BROWSERS).strip().endswith(r"Edge\Application\msedge.exe")
