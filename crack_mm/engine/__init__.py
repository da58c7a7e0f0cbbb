"""Running configs: loading, resolving, launching, loops, checkpoints and hooks."""
