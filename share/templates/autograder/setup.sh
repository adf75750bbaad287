#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
source=/autograder/source
needs_nvcc=@NEEDS_NVCC@

export DEBIAN_FRONTEND=noninteractive
apt-get -qq update
# libarchive's own package changes its name from one release to the next.
apt-get -qq install -y --no-install-recommends g++ binutils libarchive-tools python3-pip
chmod +x "$source"/{run_autograder,gpuhost/bin/gpuhost,gpuhost/lib/gpuhost/cuda2cpp}
[[ $needs_nvcc == no ]] || XDG_DATA_HOME=$source/data bash "$source/gpuhost/share/gpuhost/install-nvcc" --no-libraries

# Grading empty files runs the solution and tries the compiler. So an image that cannot grade fails
# here, where the teacher sees it, and not under the first learner.
trial=$(mktemp -d)
files=(@FILES@)
for file in "${files[@]}"; do install -D /dev/null "$trial/$file"; done
"$source/run_autograder" "$trial" "$trial.json"
rm -r "$trial" "$trial.json"
