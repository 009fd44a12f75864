"""The recording flags that `serve` and `record` share."""

from __future__ import annotations

import click
from click.core import ParameterSource

from collector.capture.options import DEFAULT_EVENTS, EVENT_GROUPS, FILTER_KINDS, project_options


def _flags() -> list[click.Option]:
    def option(name: str, metavar: str, text: str, multiple: bool = False) -> click.Option:
        return click.Option([name], metavar=metavar, help=text, multiple=multiple)

    def switch(name: str, text: str) -> click.Option:
        return click.Option([f"--{name}/--no-{name}"], help=text)

    return [
        option(
            "--include",
            "PATTERN",
            "Record this namespace. Filters apply in order; the last match wins.",
            True,
        ),
        option("--exclude", "PATTERN", "Leave this namespace unprobed.", True),
        option("--callspec", "SPEC", "Filter in Mono's syntax, such as N:MyApp,-T:MyApp.Log.", True),
        option(
            "--min-duration", "TIME", "Shortest call on the timeline; 0 streams every call. [default: 0.2ms]"
        ),
        option("--lines", "PATTERN", "Count and time every line of these Python functions.", True),
        click.Option(
            ["--no-lines"], is_flag=True, help="Time no lines. By default the app's own are, if cheap."
        ),
        switch("memory", "Record allocations, and the bytes that are still live."),
        option(
            "--allocator",
            "ROLE=NAME",
            "For --memory: a wasm module's own allocator, as in malloc=my_alloc,free=my_free.",
            True,
        ),
        switch("js", "Sample the app's JavaScript. [default: on]"),
        switch("native", "Also probe the wasm under Python or C#."),
        switch("builtins", "Also show Python's calls into C functions."),
        option(
            "--symbols",
            "PATH",
            "A symbol map, source map, unstripped module, wheel, or a folder of them.",
            True,
        ),
        option("--mute-hot", "PROFILE", "Leave unprobed the tiny, hot functions of an earlier profile."),
        option(
            "--events",
            "LIST",
            f"Other events to record: {', '.join(EVENT_GROUPS)}, all or none. "
            f"[default: {','.join(DEFAULT_EVENTS)}]",
            True,
        ),
        switch("marks", "Mirror timeline calls into the page's own performance timeline."),
        switch("source", "Keep source text in the profile. [default: on]"),
        switch("paused", "Count nothing until the app or the UI starts the recording."),
    ]


class RecordingCommand(click.Command):
    """Adds the flags, and passes them to the command as one `options`."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        own = super().get_params(ctx)
        return [*own[:-1], *_FLAGS, own[-1]]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Click keeps the order within an option, but filters need it across options.
        *_, occurrences = self.make_parser(ctx).parse_args(args=list(args))
        rest = super().parse_args(ctx, args)
        values = {str(flag.name): ctx.params.pop(str(flag.name)) for flag in _FLAGS}
        given = {name: value for name, value in values.items() if _was_given(ctx, name)}
        texts = {kind: iter(given.pop(kind)) for kind in FILTER_KINDS if kind in given}
        if texts:
            given["filters"] = [
                {flag.name: next(texts[flag.name])} for flag in occurrences if flag.name in texts
            ]
        if given.pop("no_lines", False):
            if "lines" in given:
                raise click.UsageError("--lines and --no-lines contradict each other. Give one.", ctx)
            given["lines"] = False
        ctx.params["options"] = options = project_options().updated(given)
        if "allocator" in given and not options.memory:
            raise click.UsageError("--allocator does nothing without --memory. Add that.", ctx)
        return rest


def _was_given(ctx: click.Context, name: str) -> bool:
    return ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE


_FLAGS = _flags()
