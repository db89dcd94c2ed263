#!/usr/bin/env bash
# Usage: on-aarch64.sh BUILD SOURCE...
#
# Passes if Clang's and accel's builds of each program print the same under
# QEMU. BUILD has a runtime for AArch64.
set -euo pipefail
cd "$1"
cc=(--target=aarch64-linux-gnu -O2 -w)
run() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"; }

for source in "${@:2}"; do
  clang "${cc[@]}" "$source" -lm -o plain
  accel-cc "${cc[@]}" --accel-targets=cpu,emu -c "$source" -o program.o
  clang "${cc[@]}" program.o -Llib -Wl,-rpath,"$PWD/lib" -laccelrt -lm -o program
  run plain >expected
  for device in cpu emu; do
    echo "$source on $device" >&2
    ACCEL_DEVICE=$device ACCEL_LOG=1 run program 2>log | diff expected -
    grep -q "ran on $device" log
  done
done
