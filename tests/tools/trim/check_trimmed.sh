#!/bin/sh
# Usage: check_trimmed.sh DP2 CAPTURE. The capture's expectations must hold before and after trimming to frame 1.
set -eu
output_directory=$(mktemp -d)
trap 'rm -r "$output_directory"' EXIT
"$1" test "$2"
"$1" trim "$2" --frames 1 -o "$output_directory/trimmed.dp2"
"$1" test "$output_directory/trimmed.dp2"
