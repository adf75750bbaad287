# shellcheck shell=bash disable=SC2034
# What the benchmarks share. GPUHOST names another executable than that in build/.
set -euo pipefail
export LC_NUMERIC=C

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
gpuhost=$(realpath "${GPUHOST:-$root/build/bin/gpuhost}")
test_plugins=$(dirname "$gpuhost")/../tests/plugins
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# KEEP names a folder in which the results files stay.
results=$(realpath -m "${KEEP:-$work}")
mkdir -p "$results"

has_gpu() { "$gpuhost" devices --backend cuda &>/dev/null; }
