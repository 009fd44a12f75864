"""The kinds of event, and how each is shown. docs/events.md lists them for users."""

from dataclasses import dataclass

SECTION = "section"
INTERACTION = "interaction"
# The name of each such event too.
FRAME = "frame"
MARK = "mark"
LONG_TASK = "long-task"
MEMORY = "memory"

# The UI's timeline has fewer tracks than an export, and shows them in this order.
UI_TRACKS = ("Interactions", "Sections", "Frames", "Page", "Timings", "Network", "Runtime")


@dataclass(frozen=True)
class EventKind:
    name: str
    # Its track in an export, and in the marks of `--marks`.
    track: str
    # The value of `--events` that records it. None if it is always recorded.
    group: str | None = None
    ui_track: str = "Runtime"
    hue: int = 95
    devtools_colour: str = "secondary-dark"
    # Its calls can be looked at apart from the rest.
    is_section: bool = False
    # Such a section comes many times a second, and holds the calls of its own thread alone.
    is_steady: bool = False
    # With no duration, it is a marker and not an empty bar.
    is_marker: bool = False
    startup_phase: str | None = None
    # Neither its name nor its track says what it is, so its label begins with its kind.
    names_kind: bool = True


EVENT_KINDS = {
    kind.name: kind
    for kind in (
        EventKind("gc", "Garbage collection", "gc", hue=345),
        EventKind("exception", "Exceptions", "exceptions", hue=25, devtools_colour="error"),
        EventKind("compile", "Compilation", "loader", hue=70, startup_phase="compile"),
        EventKind("probing", "Compilation", "loader", hue=95, startup_phase="probing"),
        EventKind("import", "Imports", "loader", hue=180, startup_phase="imports"),
        EventKind("interop", "Interop", "interop", hue=125),
        EventKind(SECTION, "Sections", None, "Sections", 255, is_section=True, names_kind=False),
        EventKind(
            INTERACTION, "Interactions", "browser", "Interactions", 285, is_section=True, names_kind=False
        ),
        EventKind(
            FRAME, "Frames", "browser", "Frames", 200, is_section=True, is_steady=True, names_kind=False
        ),
        EventKind(MARK, "Marks", "browser", "Timings", is_marker=True, names_kind=False),
        EventKind("measure", "Measures", "browser", "Timings", names_kind=False),
        EventKind(LONG_TASK, "Long tasks", "browser", "Page", 25, names_kind=False),
        EventKind(
            "resource", "Resources", "browser", "Network", 220, startup_phase="download", names_kind=False
        ),
        EventKind("navigation", "Page", "browser", "Page", 220, startup_phase="download"),
        EventKind("paint", "Page", "browser", "Page", 150, is_marker=True, names_kind=False),
        EventKind(MEMORY, "Memory", "memory"),
    )
}


def event_kind(name: str) -> EventKind:
    """One that this release does not know gets a track of its own in exports."""
    return EVENT_KINDS.get(name) or EventKind(name, name)
