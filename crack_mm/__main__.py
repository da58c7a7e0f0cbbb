"""`python -m crack_mm`, which is also how torchrun starts it: `torchrun -m crack_mm train ...`."""

import sys

from crack_mm.cli import main

if __name__ == "__main__":
    sys.exit(main())
