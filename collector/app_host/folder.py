"""The earlier home of `folder_app`, which copies of the budget example import."""

from collector.server.app_host.folder import folder_app

__all__ = ["folder_app"]
