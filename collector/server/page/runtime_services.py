"""What the runtime adapters in the page ask of the collector."""

from dataclasses import replace

from collector.capture.instrument import muting
from collector.capture.instrument.instrumenter import Instrumenter
from collector.capture.options import RecordingOptions
from collector.model.profile import Notice
from collector.server.page import dotnet_routes, hook_routes, module_routes
from collector.store.folder import Store
from collector.store.reader import open_profile


class RuntimeServices:
    def __init__(self, options: RecordingOptions, store: Store) -> None:
        # Said in every profile, and kept in its options.
        self.notices: list[Notice] = []
        self.facts: dict[str, object] = {}
        if options.mute_hot:
            muted = muting.hot_functions(open_profile(store.resolve(options.mute_hot)))
            options = replace(options, muting_rules=tuple(muting.rules(muted)))
            self.notices.append(muting.notice(muted))
            self.facts["muted"] = muted
        self.options = options
        self.instrumenter = Instrumenter(lambda: options.rules, options.symbols, options.allocators)
        # Mounted under the page's endpoint.
        self.blueprints = [
            hook_routes.blueprint(),
            module_routes.blueprint(self.instrumenter, tell_names=options.marks),
            dotnet_routes.blueprint(),
        ]
