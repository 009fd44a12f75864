"""Windows Python under Wine, with this checkout's package and its dependencies."""

import os
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from importlib.metadata import distribution

from tests.support import toolchains
from tests.support.command import ROOT
from tests.support.recording import write_app

_VERSION = "3.12"


def python():
    """The path of python.exe."""
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    # pip judges markers by the system that it runs on, so Click's need for colorama is spelled out.
    needed = [*needed, "colorama"]

    def install(prefix):
        prefix.rmdir()
        toolchains.run(
            *("micromamba", "create", "-qy", "-p", prefix, "--platform", "win-64"),
            *("--override-channels", "-c", "conda-forge", f"python={_VERSION}"),
        )
        toolchains.run(
            *(sys.executable, "-m", "pip", "install", "--target", prefix / "Lib" / "site-packages"),
            *("--platform", "win_amd64", "--python-version", _VERSION, "--only-binary", ":all:"),
            *("--no-compile", "--constraint", ROOT / "requirements-dev.txt", *needed),
        )

    return toolchains.cached(toolchains.folder_name("windows", (_VERSION, *needed)), install) / "python.exe"


@contextmanager
def wine(prefix):
    """Environment variables under which `wine` runs a Windows of its own, kept in the folder `prefix`."""
    toolchains.debian("wine", "wine64")
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "WASMSCOPE"))},
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # No prompts and no debugger. Wine's C runtime lacks what NumPy needs, so Python's copy is used.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",
        "LC_ALL": "C.UTF-8",
        "PYTHONPATH": f"Z:{ROOT};C:/",
        "PYTHONPYCACHEPREFIX": "C:/bytecode",
    }
    # Wine's services outlive this command, and would hold a pipe open.
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    try:
        subprocess.run(["wine", "wineboot", "--init"], env=environment, check=True, **silent)
        files = {
            # Through Wine, Python would read Linux's /etc/mime.types, which overrules the registry.
            "sitecustomize.py": "import mimetypes; mimetypes.knownfiles.clear()",
            "wasmscope.dist-info/METADATA": distribution("wasmscope").read_text("METADATA"),
        }
        write_app(prefix / "drive_c", files)
        yield environment
    finally:
        subprocess.run(["wineserver", "--kill"], env=environment, **silent)
