"""`python -m sgdcheck`."""

import sys

from sgdcheck.cli import main

if __name__ == "__main__":
    sys.exit(main())
