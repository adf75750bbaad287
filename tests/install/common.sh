# shellcheck shell=bash disable=SC2034
# Each test gets the build folder, and works in a temporary one outside the checkout.
set -euo pipefail
source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache
unset GPUHOST_PLUGIN_PATH GPUHOST_EXECUTABLE DESTDIR

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

needs() {
  local program
  for program in "$@"; do
    command -v "$program" >/dev/null && continue
    echo "SKIPPED: needs $program"
    exit 0
  done
}

# Runs a command that must succeed, and keeps what it printed in $output.
run() { output=$("$@" 2>&1) || fail "status $? from $*"$'\n'"$output"; }

expect() { [[ $output == *"$1"* ]] || fail "no '$1' in"$'\n'"$output"; }
expect_no() { [[ $output != *"$1"* ]] || fail "'$1' in"$'\n'"$output"; }

# The main job at a small size, and the two commands that lead to a kernel of one's own.
try_gpuhost() {
  run "$1" --plugin cla --cuda-block 512 --bits 2^16 --samples 1 --json -
  expect '"stepwise"'
  rm -rf mine "$XDG_CACHE_HOME"
  run "$1" new mine
  run "$1" --plugin mine/mine.cu --backend cpu --n 1000 --samples 1
  expect "1 ok"
}
