"""A small app with a slow line and a leak, whose figures can be worked out by hand."""

from collector.model.timeline import Event
from tests.support.counted import MB, MS, library, own, spent, write_counted

SOURCE = """\
def add():
    total = price()
    text = json.dumps(ITEMS)  # <b>@someone</b> | `x`
    ITEMS.append(bytes(2_000_000))
    CACHE.setdefault("all", load())
    LAST[:] = scratch()
    on("click", create_proxy(add))

def price():
    return sum(ITEMS)
"""
ADD, PRICE, DUMPS, IMPORT = own("add"), own("price", 9), library("json.dumps"), library("importlib.load")
CLICKS = 6


def click(number, kept, dumps_ms, shift):
    """100 ms by default: 60 in line 3, nearly all in json.dumps, and 30 in the function that line 2 calls."""
    paths = {
        (ADD,): spent(allocated=0),
        (ADD, 2): spent(ms=1),
        (ADD, 2, PRICE): spent(),
        (ADD, 2, PRICE, 10): spent(ms=30),
        (ADD, 3): spent(ms=2),
        (ADD, 3, DUMPS): spent(ms=dumps_ms, allocated=10 * MB, freed=10 * MB, estimated_bytes=5 * MB),
        (ADD, 4): spent(ms=4, allocated=kept, grown_bytes=3 * MB),
        # Filled once.
        (ADD, 5): spent(ms=2, allocated=0 if number else 5 * MB),
        # Freed between clicks.
        (ADD, 6): spent(ms=2, allocated=3 * MB),
        (ADD, 7): spent(ms=1, proxies=1, freed_proxies=0),
    }
    return {tuple(s + shift if isinstance(s, int) else s for s in steps): one for steps, one in paths.items()}


def write_pantry(path, kept=2 * MB, dumps_ms=58, preamble="", **info):
    """A start that holds 50 MB, and then a click every other second."""
    shift = preamble.count("\n")
    slices = [{(IMPORT,): spent(ms=900, allocated=80 * MB, freed=30 * MB)}]
    for number in range(CLICKS):
        if number:
            slices.append({(ADD, 6 + shift): spent(0, freed_bytes=3 * MB)})
        slices.append(click(number, kept, dumps_ms, shift))
    events = [Event(0, "interaction", "click #add", (2 * n + 1) * 1000 * MS, 999 * MS) for n in range(CLICKS)]
    info = {"options": {"memory": True}, **info}
    return write_counted(path, *slices, source=preamble + SOURCE, events=events, **info)
