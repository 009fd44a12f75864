"""pyodide-build for Pyodide 0.29, with a build environment made from packages: its own is a download."""

import os
import re
import shutil
import zipfile

from tests.support import toolchains
from tests.support.command import NODE_MODULES

PYODIDE = NODE_MODULES / "pyodide-0.29"
SYSCONFIG_NAME = "_sysconfigdata__emscripten_wasm32-emscripten"
SETTINGS = {
    "PYVERSION": "3.13.2",
    "PYMAJOR": "3",
    "PYMINOR": "13",
    "PYMICRO": "2",
    "PYODIDE_VERSION": "0.29.5",
    "PYODIDE_EMSCRIPTEN_VERSION": "4.0.9",
    "PYODIDE_ABI_VERSION": "2025_0",
    "PLATFORM_TRIPLET": "wasm32-emscripten",
    "SYSCONFIG_NAME": SYSCONFIG_NAME,
    "TARGETINSTALLDIR": "$(PYODIDE_ROOT)/python",
    "CPYTHONINSTALL": "$(PYODIDE_ROOT)/python",
    "PYTHONINCLUDE": "$(PYODIDE_ROOT)/python/include",
    "CFLAGS_BASE": "-O2 -g0 -fPIC -fwasm-exceptions",
    "LDFLAGS_BASE": "-O2 -g0 -fwasm-exceptions",
}


def build_environment():
    """Environment variables under which `pyodide build --no-isolation` works."""
    root = toolchains.cached("pyodide-build-0.39.2", _install)
    environment = toolchains.emscripten()
    return {
        **environment,
        "PATH": f"{root / 'venv/bin'}{os.pathsep}{environment['PATH']}",
        "PYODIDE_ROOT": str(root),
        "PYODIDE_SKIP_EMSCRIPTEN_INSTALL": "1",
    }


def _install(root):
    host = toolchains.conda("python=3.13", "pip")
    toolchains.run(host / "bin/python", "-m", "venv", root / "venv")
    toolchains.run(root / "venv/bin/pip", "install", "pyodide-build==0.39.2", "setuptools==80.9.0")
    exports = "".join(f"export {name}={value}\n" for name, value in SETTINGS.items())
    (root / "Makefile.envs").write_text(f"{exports}\n.output_vars:\n\t@env\n")
    with zipfile.ZipFile(PYODIDE / "python_stdlib.zip") as standard_library:
        standard_library.extract(f"{SYSCONFIG_NAME}.py", root / "python/sysconfigdata")
    # The host's headers do, once they describe a 32-bit machine that is not x86.
    shutil.copytree(host / "include/python3.13", root / "python/include")
    header = root / "python/include/pyconfig.h"
    text = re.sub(
        r"((?:SIZE|ALIGN)OF_(?:LONG|VOID_P|SIZE_T|UINTPTR_T|PTHREAD_T)) 8", r"\1 4", header.read_text()
    )
    header.write_text(re.sub(r"#define HAVE_GCC_(?:ASM_FOR_X\w+|UINT128_T) 1", "", text))
