"""V8's `.cpuprofile`, as Node, Deno and Chrome write it."""

import json
import re
import time
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np

from collector.base.text import decode_text
from collector.capture.importers.importer import Importer
from collector.capture.importers.sampled_profile import (
    MAX_SAMPLES,
    SampledThread,
    Stacks,
    check_count,
    write_sampled,
)
from collector.capture.samples.cpu_profile import IDLE, PROGRAM, CpuProfile, Frame
from collector.capture.samples.scripts import ScriptNames
from collector.model.profile import SAMPLED, WASM, Function
from collector.model.samples import UNPROFILED
from collector.model.tree import NO_PARENT

# The second form is the answer to `Profiler.stop`, saved as it came.
_OPENING = re.compile(
    rb'[^{\[]{0,80}\{\s*("profile"\s*:\s*\{\s*)?"(nodes|startTime|endTime|samples|timeDeltas)"'
)


def _recognises(head: bytes) -> bool:
    # Without its zero bytes, the ASCII of UTF-16 is that of UTF-8.
    return _OPENING.match(head.replace(b"\0", b"")) is not None


def _write(file: IO[bytes], path: Path) -> None:
    profile = CpuProfile.read(_document(decode_text(file.read())))
    check_count(len(profile.stack), MAX_SAMPLES, "samples")
    # The scripts on this disk may no longer be those that ran, so none is read.
    stacks, names, stack_of = Stacks(), ScriptNames(lambda _url: None), [NO_PARENT]
    for number, frame in enumerate(profile.frames[1:], 1):
        above = stack_of[profile.parent[number]]
        if profile.is_state(number, IDLE) or frame.is_wrapper:
            stack_of.append(above)
        elif profile.is_state(number, PROGRAM):
            stack_of.append(above if above != NO_PARENT else stacks.below(NO_PARENT, UNPROFILED))
        else:
            stack_of.append(
                stacks.below(above, _in_wasm(frame) if profile.is_wasm(frame) else names.function(frame))
            )
    # A sample lasts until the next. The profile's own end can be long after its last.
    start_us = profile.time_us - profile.start_us
    last_us = int(np.median(np.diff(start_us))) if len(start_us) > 1 else profile.end_us - profile.start_us
    end_us = np.append(start_us[1:], np.minimum(start_us[-1:] + last_us, profile.end_us - profile.start_us))
    sampled = np.array(stack_of, np.int64)[profile.stack]
    for row in np.flatnonzero(profile.interrupted != profile.stack).tolist():
        above = stack_of[profile.interrupted[row]]
        if above != NO_PARENT and not profile.is_state(profile.interrupted[row], PROGRAM):
            sampled[row] = stacks.below(above, names.function(profile.frames[profile.stack[row]]))
    thread = SampledThread("main", sampled, start_us, end_us)
    write_sampled(path, stacks, [thread], time.time(), [])


def _document(text: str) -> object:
    if not text.rstrip().endswith("}"):
        raise ValueError("it is cut off")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        raise ValueError("it is cut off" if is_cut else f"it is not valid JSON: {error}") from error
    except RecursionError as error:
        raise ValueError("its JSON is nested too deeply") from error
    return document.get("profile", document)


def _in_wasm(frame: Frame) -> Function:
    module, index = PurePosixPath(frame.url.partition("?")[0]).name, frame.wasm_index
    name = frame.name.removeprefix("$") if index is None else f"wasm-function[{index}]"
    return Function(name, WASM, module, index=index, probe=SAMPLED)


IMPORTER = Importer("a V8 CPU profile (.cpuprofile)", _recognises, _write, max_megabytes=256)
