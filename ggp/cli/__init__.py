"""Starting the `ggp` command. Nothing slow is imported until Ctrl-C is provided for."""

import sys

from ggp import WITHOUT_WSL


def main() -> None:
    if sys.platform == "win32":
        sys.exit(WITHOUT_WSL)
    try:
        for stream in sys.stdout, sys.stderr:  # a file's name need not be valid text
            getattr(stream, "reconfigure", dict)(errors="backslashreplace")
        from ggp.cli.commands import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        status = 130
    sys.exit(status)
