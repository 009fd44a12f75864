"""The HTTP API and the UI that it serves."""

from collector.api.blueprint import create_blueprint
from collector.api.catalog import Catalog
from collector.api.live import Live, LiveFilter, LiveState

__all__ = ["Catalog", "Live", "LiveFilter", "LiveState", "create_blueprint"]
