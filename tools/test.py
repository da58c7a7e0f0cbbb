"""The same as `crack-mm test`, where MMSegmentation's users look for it."""

import sys

from crack_mm.cli import main

if __name__ == "__main__":
    sys.exit(main(["test", *sys.argv[1:]]))
