"""The same as `crack-mm train`, where MMSegmentation's users look for it."""

from crack_mm.cli import run_process

if __name__ == "__main__":
    run_process("train")
