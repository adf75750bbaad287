# shellcheck shell=bash
# What the scripts beside this one share. All that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build

# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(
  g++ binutils make cmake pkg-config libboost-dev libboost-program-options-dev libboost-context-dev
  libfmt-dev nlohmann-json3-dev doctest-dev libcairo2-dev libpango1.0-dev fonts-dejavu-core
  libgmp-dev libxxhash-dev libutf8proc-dev liblz4-dev libzstd-dev libeigen3-dev libarchive-dev
  libseccomp-dev
)

# The same from conda-forge, but for the compiler, CMake and fmt, whose versions the caller picks.
# shellcheck disable=SC2034
conda_build_packages=(
  ninja pkg-config libboost-devel nlohmann_json doctest xxhash libutf8proc lz4-c zstd eigen libarchive
  libseccomp
)

# With this much memory g++ seldom stops to collect its garbage, which saves a tenth of its time.
# shellcheck disable=SC2034
roomy_compiler=--param=ggc-min-heapsize=1000000

say() { printf 'gpuhost: %s\n' "$*" >&2; }

# Where it cannot install, it only says so: what is missing may be optional, or be there by other
# means, and CMake will tell.
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    [[ -e $build/CMakeCache.txt ]] || say "this is no Debian system; install the likes of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "installing the missing packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    say "could not install them; going on without"
}

# conda_environment FOLDER PACKAGE... does nothing if the folder was made from the same list.
conda_environment() {
  [[ -e $1/packages && $(<"$1/packages") == "${*:2}" ]] && return
  rm -rf "$1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
  echo "${*:2}" >"$1/packages"
}

cmake_options=()

configure() {
  if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc && -z ${CUDACXX:-} ]]; then
    export CUDACXX=/usr/local/cuda/bin/nvcc
  fi
  local has_nvcc=
  if command -v "${CUDACXX:-nvcc}" >/dev/null; then
    has_nvcc=yes
  elif [[ -e /dev/nvidiactl ]] || nvidia-smi --list-gpus &>/dev/null; then
    say "there is a GPU but no nvcc, so kernels will be emulated on the CPU;" \
      "install the CUDA Toolkit to use the GPU"
  fi

  local options=("${cmake_options[@]}") cache=$build/CMakeCache.txt
  if [[ ! -e $cache ]]; then
    command -v ninja >/dev/null && options+=(-G Ninja)
  elif [[ $has_nvcc ]] && grep -q '^GPUHOST_CUDA:BOOL=ON' "$cache" &&
    ! grep -q '^CMAKE_CUDA_COMPILER:.*=/' "$cache"; then
    options+=(-U CMAKE_CUDA_COMPILER) # a usable one may have been installed since
  elif ((${#options[@]} == 0)) && [[ -e $build/Makefile || -e $build/build.ninja ]]; then
    return
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}" >&2
}

# A compiler may take a gibibyte, so a machine with many cores and little memory gets fewer.
job_count() {
  local cores gibibytes quota=max period
  cores=$(nproc)
  # A container with a quota still sees every core.
  [[ ! -r /sys/fs/cgroup/cpu.max ]] || read -r quota period </sys/fs/cgroup/cpu.max
  [[ $quota == max ]] || ((quota >= cores * period)) || cores=$(((quota + period - 1) / period))
  gibibytes=$(awk '/^MemAvailable/ { print int($2 / 2 ^ 20) + 1 }' /proc/meminfo)
  echo $((cores < gibibytes ? cores : gibibytes))
}

# Shows the steps from the first compilation or error on, so it is silent if there is nothing to do.
build_targets() {
  cmake --build "$build" --parallel "$(job_count)" --target "$@" 2>&1 |
    sed -un '/Building \|FAILED\|[Ee]rror/,$p' >&2
}
