#!/usr/bin/env bash
# Usage: compare.sh OUTPUT SOURCE [FLAG...] [-- ARGUMENT...]
#
# Builds a program with Clang and with accel, and passes if both print the same
# on each of $DEVICES. There, `cpu:5` is the CPU with five workers. A SOURCE that
# is not C or C++ is left out, so a .test file can name one among the flags.
#
# Every region must be mapped unless $MAY_REFUSE is set, and must pass its tests
# on entry unless $ACCEL_STRICT is 0. These files are left for further checks:
#
#   OUTPUT           accel's build
#   OUTPUT.expected  what Clang's build prints, less any line of `seconds:`
#   OUTPUT.messages  accel's warnings and remarks
#   OUTPUT.plan      the plans, by line, without the numbers that make names distinct
set -euo pipefail
out=$1 common=() own=() language=c
[[ $2 == *.c || $2 == *.cpp ]] || shift
for ((count = $# - 1; count > 0; count--)); do
  shift
  case $1 in
  --) break ;;
  --accel-* | -fopenacc) own+=("$1") ;;
  *.cpp) language=c++ common+=("$1") ;;
  *) common+=("$1") ;;
  esac
done
shift

read -ra devices <<<"${DEVICES:-cpu emu}"
targets=$(printf '%s\n' "${devices[@]%:*}" | grep -x 'cpu\|emu' | sort -u | paste -sd,)
[[ -v MAY_REFUSE ]] || own+=(--accel-strict)
if [[ $language == c ]]; then
  plain=clang accel=accel-cc
else
  plain=clang++ accel=accel-c++
fi

rm -rf "$out.temps"
$plain -w "${common[@]}" -lm -o "$out.plain"
$accel --accel-targets="$targets" --accel-save-temps="$out.temps" "${own[@]}" \
  -Rpass=accel -Rpass-missed=accel -fno-caret-diagnostics "${common[@]}" -lm -o "$out" 2>&1 |
  tee "$out.messages" | { grep -v 'remark:' || true; } >&2
for plan in "$out.temps"/*.plan; do
  printf '%s %s\n' "${plan##*_}" "$plan"
done | sort -n | cut -d' ' -f2- | xargs -d'\n' sed -E 's/(_[0-9]+)+\b//g' >"$out.plan"

results() { "$@" | grep -av '^seconds:'; }
results "$out.plain" "$@" >"$out.expected"
for device in "${devices[@]}"; do
  echo "on $device" >&2
  [[ $device == *:* ]] && workers=${device#*:} || workers=
  ACCEL_DEVICE=${device%:*} ACCEL_NUM_THREADS=$workers ACCEL_STRICT=${ACCEL_STRICT:-1} \
    results "$out" "$@" | diff -a "$out.expected" - >&2
done
