"""The `d3dvertex` command."""

import signal
import sys

from ._cli import run


def main() -> int:
    """Runs the command on this process's arguments, and returns its exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a half-written file is removed
    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
