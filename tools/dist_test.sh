#!/usr/bin/env bash
# Usage: dist_test.sh CONFIG CHECKPOINT PROCESSES [test.py's flags]
# For several nodes, set NNODES, NODE_RANK, MASTER_ADDR and PORT on each.
exec "$(dirname "$0")/torchrun.sh" "${3:?give a config, a checkpoint and a number of processes}" \
    test "$1" "$2" "${@:4}"
