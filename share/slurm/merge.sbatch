#!/usr/bin/env bash
# Merges whatever the array left: merge.sbatch GPUHOST DIR PLUGIN-OPTIONS -- OUTPUT-OPTIONS
#SBATCH --ntasks=1
set -euo pipefail
shopt -s nullglob
gpuhost=$1 dir=$2
shift 2
plugin=()
while [[ $1 != -- ]]; do
  plugin+=("$1")
  shift
done
shift

shards=("$dir"/shards/*.json)
if ((${#shards[@]} == 0)); then
  echo "No task left any results; $dir/logs says why." >&2
  exit 1
fi

# The results are saved in a step of their own, so that a node that cannot draw a PDF loses nothing.
status=0
"$gpuhost" report "${shards[@]}" "${plugin[@]}" --json "$dir/results.json" || status=$?
if (($# > 0)) && [[ -e $dir/results.json ]]; then
  "$gpuhost" report "$dir/results.json" "$@" >/dev/null || status=$?
fi
if ((status == 0)) && grep -q '^ "run": .*"partial":true' "$dir/results.json"; then
  echo "The sweep is incomplete; $dir/logs says why." >&2
  status=1
fi
exit "$status"
