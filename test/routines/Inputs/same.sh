#!/usr/bin/env bash
set -euo pipefail
{ ACCEL_DEVICE=$1 ACCEL_NUM_THREADS=3 ACCEL_LOG=1 "$2" >printed; } 2>&1
diff expected printed >&2
