#!/bin/sh
# usage: layers.sh ROOT FOLDER...
#
# The folders are listed lowest first, as includes spell them from ROOT. Prints
# each include of a later folder from an earlier one, and fails if there is any.
set -eu
cd "$1"
shift
status=0
while [ $# -gt 0 ]; do
  lower=$1
  shift
  test -d "$lower"
  for higher; do
    if grep -rnF "#include \"$higher/" "$lower"; then
      status=1
    fi
  done
done
exit $status
