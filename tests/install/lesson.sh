# shellcheck shell=bash
# What tutorial-test and notebook-test share: a reader's home folder, with gpuhost on PATH.
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs python3

export XDG_DATA_HOME=${XDG_DATA_HOME:-$HOME/.local/share}
built_with=$(python3 -c 'import json, sys; print(*json.load(sys.stdin).get("nvcc", [])[:1])' \
  <"$build/lib/gpuhost/toolchain.json")
nvcc=${GPUHOST_NVCC:-$(type -P "$built_with" "$XDG_DATA_HOME/gpuhost/cuda/bin/nvcc" nvcc || true)}
nvcc=${nvcc%%$'\n'*}
needs "${nvcc:-nvcc}"
if [[ $("$nvcc" --version) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] < 12)); then
  echo "SKIPPED: needs nvcc 12.0 or later"
  exit 0
fi

# Python looks for the user's packages below HOME.
PYTHONUSERBASE=$(python3 -c 'import site; print(site.getuserbase())')
export PYTHONUSERBASE PYTHONDONTWRITEBYTECODE=1
reader=${GPUHOST_TEST_LESSON_DIR:-$scratch}/home
export HOME=$reader XDG_CACHE_HOME=$reader/.cache PATH=$build/bin:$PATH LC_ALL=C.UTF-8 NO_COLOR=1
