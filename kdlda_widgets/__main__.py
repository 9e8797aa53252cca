"""`python -m kdlda_widgets` is the `kdlda` command."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
