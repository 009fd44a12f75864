"""Kept for programs that import `collector.app_host.folder`."""
