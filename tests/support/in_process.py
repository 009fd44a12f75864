"""Runs the `collector` command in this process, which spares a test the start of Python."""

from click.testing import CliRunner

from collector.cli.main import main


def run(*arguments, expect=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result
