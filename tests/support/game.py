"""A made-up profile of a game with 40 frames, of which three are slow."""

import numpy as np

from collector.model.counters import Counts
from collector.model.profile import SAMPLED, Function, ProfileInfo, Thread
from collector.model.timeline import Event
from collector.store.writer import ProfileWriter

# Each calls nothing, but for the first, which calls the others.
NAMES = ("tick", "draw", "<b>collide</b>")
USUAL_US = (200, 3000, 800)
# By frame: the own time of each function, and the time in no function.
SLOW = {10: ((200, 3000, 50_800), 0), 20: (USUAL_US, 30_000), 30: ((200, 3000, 70_800), 0)}


def write_game(path, frames=40, period_us=100_000, sampled=()):
    writer = ProfileWriter(path)
    writer.add_nodes(0, np.array([-1, 0, 0]), np.arange(3))
    for number, name in enumerate(NAMES):
        writer.set_function(number, Function(name, "wasm", "game", probe=SAMPLED * (name in sampled)))
    for frame in range(1, frames + 1):
        own_us, unrecorded_us = SLOW.get(frame, (USUAL_US, 0))
        start, duration = frame * period_us, sum(own_us) + unrecorded_us
        counts = Counts.of(calls=np.array([1, 1, own_us[2] // 100]), self_us=np.array(own_us))
        writer.add_slice(0, start, start + sum(own_us), np.arange(3), counts)
        writer.add_event(Event(0, "frame", "frame", start, duration))
    end_us = (frames + 1) * period_us
    # Work after the last frame.
    late = Counts.of(calls=np.array([5]), self_us=np.array([900]))
    writer.add_slice(0, end_us - 900, end_us, np.arange(1), late)
    writer.set_thread(0, Thread("main", "", end_us))
    info = ProfileInfo(id=path.stem, url="http://localhost/", duration_us=end_us, complete=True)
    writer.set_info(info)
    writer.commit()
    return path
