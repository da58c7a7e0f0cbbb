#!/usr/bin/env bash
# Usage: dist_train.sh CONFIG PROCESSES [train.py's flags]
# For several nodes, set NNODES, NODE_RANK, MASTER_ADDR and PORT on each.
exec "$(dirname "$0")/torchrun.sh" "${2:?give a config and a number of processes}" train "$1" "${@:3}"
