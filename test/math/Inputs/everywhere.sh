#!/bin/bash
# everywhere.sh TEMPORARY PROGRAM [ARGUMENT...]: see ../lit.local.cfg.
set -euo pipefail
out=$1
shift
devices=(emu)
if [[ $(accel-info) == *cuda:0* ]]; then
  devices+=(cuda)
fi

export ACCEL_STRICT=1
ACCEL_DEVICE=cpu "$@" | tee "$out.cpu"
for device in "${devices[@]}"; do
  ACCEL_DEVICE=$device "$@" | diff "$out.cpu" - >&2
done
