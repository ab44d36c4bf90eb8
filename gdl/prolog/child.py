"""The child process that owns SWI-Prolog: `python -P -m gdl.prolog.child SCRIPT MEMORY_LIMIT`."""

import contextlib
import os
import resource
import sys
from pathlib import Path


def main(script: str, memory_limit: int) -> None:
    with contextlib.suppress(ValueError, OSError):  # macOS refuses; Prolog's own limits still hold there
        resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))
    # pyswip offers no way to skip the user's init.pl, so leave Prolog no folder to find one in.
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS"):
        os.environ[variable] = os.devnull
    os.chdir(Path(__file__).parent)

    from pyswip import Prolog  # importing it starts Prolog

    list(Prolog.query(f"consult(serve), consult({script}), serve"))
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
