"""What the runtime adapters in the page ask of the collector."""

from dataclasses import replace

from collector.dotnet import routes as dotnet_routes
from collector.instrument import muting
from collector.instrument import routes as instrument_routes
from collector.instrument.instrumenter import Instrumenter
from collector.model.profile import Notice
from collector.options import RecordingOptions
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
        self.instrumenter = Instrumenter(lambda: options.rules, options.symbols)
        # Mounted under the page's endpoint.
        self.blueprints = [
            instrument_routes.blueprint(self.instrumenter, tell_names=options.marks),
            dotnet_routes.blueprint(),
        ]
