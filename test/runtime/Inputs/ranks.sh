#!/usr/bin/env bash
# ranks.sh PLAIN PROGRAM RUNTIME: compares PLAIN on one rank with PROGRAM on several.
set -euo pipefail

# mpirun is not to be run by root, so root leaves it to nobody, with copies that
# it can read.
work=$(mktemp -d -p /tmp)
trap 'rm -rf "$work"' EXIT
cp "$1" "$work/plain"
cp "$2" "$work/program"
cp "$3" "$work"
cp "$(dirname "$0")/mpi-leaks.txt" "$work"
cd "$work"
# Open MPI has no frame pointers, and unloads the plug-ins that would be on top
# of its stacks.
export LSAN_OPTIONS="suppressions=$work/mpi-leaks.txt:print_suppressions=0:fast_unwind_on_malloc=0"
user=()
if ((EUID == 0)); then
  chown -R nobody .
  user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

launch() {
  HOME=$work TMPDIR=$work LD_LIBRARY_PATH=$work "${user[@]}" \
    mpirun --timeout 120 --host localhost:4 --bind-to none --mca mpi_yield_when_idle 1 \
    --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo \
    -n "$@" 61 40
}

launch 1 ./plain | tee expected
runs=0
for device in cpu emu; do
  for ranks in 1 2 4; do
    ACCEL_DEVICE=$device ACCEL_STRICT=1 launch "$ranks" ./program | diff expected - >&2
    ((++runs))
  done
done
echo "agreed $runs times"
