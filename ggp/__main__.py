"""`python -m ggp`"""

import sys
from pathlib import Path

# A user's own `engines.py` or `nets/` in the working folder would hide our packages.
if not sys.flags.safe_path and Path(sys.path[0]).resolve() != Path(__file__).resolve().parents[1]:
    del sys.path[0]

from ggp.cli import main

if __name__ == "__main__":
    main()
