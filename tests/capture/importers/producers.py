"""Has the real runtimes write profiles of programs that time their own phases.

`python -m tests.capture.importers.producers` writes the committed `.nettrace` again.
"""

import json
import lzma
import os
import tempfile
from pathlib import Path

from tests.support import toolchains

PHASES = Path(__file__).with_name("phases")
SAVED_TRACE, SAVED_TIMES = PHASES / "phases.nettrace.xz", PHASES / "phases.json"


def node_profile(folder):
    """The file, and each phase's milliseconds."""
    flags = ["--cpu-prof", f"--cpu-prof-dir={folder}", "--cpu-prof-name=phases.cpuprofile"]
    return folder / "phases.cpuprofile", json.loads(toolchains.run("node", *flags, PHASES / "phases.cjs"))


def dotnet_trace(folder, unit_ms, **environment):
    dotnet = toolchains.conda("dotnet-sdk=8.0.408") / "lib" / "dotnet"
    (compiler,) = dotnet.glob("sdk/*/Roslyn/bincore/csc.dll")
    references = [f"-r:{file}" for file in dotnet.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")]
    program, trace = folder / "Phases.dll", folder / "phases.nettrace"
    plain = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    flags = ["-nologo", "-nostdlib", "-optimize", f"-out:{program}", *references]
    toolchains.run(dotnet / "dotnet", compiler, *flags, PHASES / "Phases.cs", env=plain)
    framework = {"name": "Microsoft.NETCore.App", "version": "8.0.0"}
    program.with_suffix(".runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"framework": framework}})
    )
    tracing = {"DOTNET_EnableEventPipe": "1", "DOTNET_EventPipeOutputPath": str(trace), **environment}
    return trace, json.loads(toolchains.run(dotnet / "dotnet", program, unit_ms, env=plain | tracing))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        written, times = dotnet_trace(Path(scratch), 60)
        SAVED_TRACE.write_bytes(lzma.compress(written.read_bytes()))
        SAVED_TIMES.write_text(json.dumps(times, indent=2) + "\n")
