"""The same as `crack-mm train`, where MMSegmentation's users look for it."""

import sys

from crack_mm.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
