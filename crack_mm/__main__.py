"""`python -m crack_mm`, which is also how torchrun starts it: `torchrun -m crack_mm train ...`."""

from crack_mm.cli import run_process

if __name__ == "__main__":
    run_process()
