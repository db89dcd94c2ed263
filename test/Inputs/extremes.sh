#!/bin/sh
# usage: extremes.sh cpu|gpu least|greatest
#
# Prints the options that set each of a target's thresholds to that extreme.
set -eu
[ "$2" = least ] && value='\2' || value='\3'
accel-map --print-tuning |
  sed -n "s/^\($1\.[a-z-]*\)=.* from \([0-9]*\) to \([0-9]*\))$/--accel-tune=\1=$value/p"
