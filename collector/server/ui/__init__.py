"""The HTTP API and the UI that it serves."""

from collector.server.ui.blueprint import create_blueprint
from collector.server.ui.catalog import Catalog
from collector.server.ui.live import Live, LiveFilter, LiveState

__all__ = ["Catalog", "Live", "LiveFilter", "LiveState", "create_blueprint"]
