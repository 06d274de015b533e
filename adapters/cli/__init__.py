"""The `pantrybot` command: the one place that wires things up."""

from collections.abc import Sequence

from adapters.cli.arguments import parser

# What a shell reports for a program ended by SIGINT.
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    try:
        from adapters.cli.dispatch import dispatch  # noqa: PLC0415 - `--help` needs none of it

        return dispatch(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
