"""Running configs: loading, launching, checkpoints and hooks."""
