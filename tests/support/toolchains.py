"""Installs pinned toolchains and downloads for the tests, once, into a cache that parallel runs share.

The cache is `.cache/` in the repository, or the folder named by $WASMSCOPE_TEST_CACHE.
"""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(os.environ.get("WASMSCOPE_TEST_CACHE") or Path(__file__).parents[2] / ".cache").resolve()
# For C. Emscripten would otherwise spend minutes building libc++ and the debug variants of its libraries.
NO_EXTRA_LIBRARIES = ("-sDEFAULT_TO_CXX=0", "-sASSERTIONS=0")
PYODIDE_WHEEL_PLATFORM = "pyemscripten_2026_0_wasm32"


def run(*command, **options):
    """Run a command and return its output. A failure shows what it printed."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if result.returncode:
        line = " ".join(map(str, command))
        raise RuntimeError(f"`{line}` failed:\n{result.stdout[-4000:]}\n{result.stderr[-4000:]}")
    return result.stdout


def cached(name, fill):
    """The cache's folder `name`, after `fill(folder)` has once run to its end."""
    folder = CACHE / name
    finished = CACHE / f"{name}.done"
    with _locked(name):
        if not (finished.exists() and folder.is_dir()):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            finished.touch()
    return folder


def conda(*specs):
    """A prefix that holds these conda-forge packages, such as `conda("go-nocgo=1.25")`."""

    def install(prefix):
        micromamba = shutil.which("micromamba")
        if not micromamba:
            raise RuntimeError(f"Installing {', '.join(specs)} needs micromamba. Put it on PATH.")
        prefix.rmdir()
        run(micromamba, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", *specs)

    return cached(folder_name("conda", specs), install)


def debian(*packages):
    """Install whichever of these Debian packages the system lacks."""
    with _locked("debian"):
        missing = [package for package in packages if not _debian_has(package)]
        if not missing:
            return
        if not shutil.which("apt-get"):
            raise RuntimeError(f"These tests need the Debian packages {', '.join(missing)}.")
        sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qy", "-oDPkg::Lock::Timeout=300"]
        run(*apt, "update")
        run(*apt, "install", "--no-install-recommends", *missing)


def npm(*specs):
    """A node_modules folder that holds these packages, such as `npm("web-tree-sitter@0.27.0")`."""

    def install(folder):
        (folder / "package.json").write_text('{"private": true}')
        run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *specs, cwd=folder)

    return cached(folder_name("npm", specs), install) / "node_modules"


def pypi_download(*specs, options=()):
    """A folder that holds the wheels of these requirements, without their dependencies."""

    def download(folder):
        pip = [sys.executable, "-m", "pip"]
        run(*pip, "download", "--no-deps", "--only-binary", ":all:", "-d", folder, *options, *specs)

    return cached(folder_name("pypi", (*specs, *options)), download)


def pyodide_wheels(*specs):
    """A folder that holds these requirements' wheels for Pyodide 314."""
    options = ("--pre", "--python-version", "3.14", "--platform", PYODIDE_WHEEL_PLATFORM)
    return pypi_download(*specs, options=options)


def emscripten():
    """Environment variables under which `emcc` and `em++` run."""
    prefix = conda("emscripten=4.0.9")
    return {
        **os.environ,
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CONDA_PREFIX": str(prefix),
        # The Binaryen that this Emscripten package depends on is too old for it.
        "EM_BINARYEN_ROOT": str(conda("binaryen=121")),
    }


def rust():
    """The path of a `rustc` that has the wasm32-unknown-unknown target."""
    return conda("rust=1.96", "rust-std-wasm32-unknown-unknown=1.96") / "bin" / "rustc"


def wasi_clang():
    """Install `clang-19` and `clang++-19` with what `--target=wasm32-wasi` needs."""
    libraries = ("libc++-19-dev-wasm32", "libc++abi-19-dev-wasm32", "libclang-rt-19-dev-wasm32")
    debian("clang-19", "lld-19", "wasi-libc", *libraries)


@contextmanager
def _locked(name):
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def folder_name(kind, specs):
    digest = hashlib.sha256(" ".join(specs).encode()).hexdigest()[:8]
    return f"{kind}-{re.sub(r'[^A-Za-z0-9.]+', '-', specs[0]).strip('-')}-{digest}"


def _debian_has(package):
    if not shutil.which("dpkg-query"):
        return False
    status = subprocess.run(["dpkg-query", "-W", "-f=${Status}", package], capture_output=True, text=True)
    return status.stdout.endswith("ok installed")
