"""`python -m sgdcheck`."""

import sys

from sgdcheck.frontends.cli import main

if __name__ == "__main__":
    sys.exit(main())
