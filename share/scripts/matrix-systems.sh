# shellcheck shell=bash disable=SC2034,SC2154 # `matrix` sets $root and reads $nvcc
# The systems that `matrix` builds on: chroots of Debian and Ubuntu, and toolchains of conda-forge.
# Each is made on first use and kept.

work=$(realpath -m "${GPUHOST_MATRIX_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/gpuhost-matrix}")
source=$work/source
debian_mirror=http://deb.debian.org/debian
ubuntu_mirror=http://archive.ubuntu.com/ubuntu

# Rows build a copy of the source, so the checkout may be edited meanwhile. Only the files whose
# content has changed get a new time, whichever checkout they come from.
prepare_work_folder() {
  if ((EUID != 0)) || ! command -v micromamba >/dev/null; then
    say "the matrix needs root for its chroots, and micromamba on PATH"
    exit 3
  fi
  install_missing debootstrap rsync git
  mkdir -p "$work"/{roots,conda,packages}
  exec {lock}>"$work/lock"
  flock --nonblock "$lock" || {
    say "another run is using $work"
    exit 3
  }
  local fresh
  fresh=$(mktemp -d)
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    rsync --links --perms --from0 --files-from=- --ignore-missing-args "$root" "$fresh"
  rsync --recursive --links --perms --checksum --delete "$fresh/" "$source"
  rm -r "$fresh"
}

# make_root NAME RELEASE MIRROR SCRIPT [OPTION...]. A root that was left half made is made again.
make_root() {
  local target=$work/roots/$1
  [[ ! -e $target/.complete ]] || return 0
  rm -rf --one-file-system "$target"
  unshare --mount debootstrap --variant=minbase "${@:5}" "$2" "$target" "$3" "$4"
  touch "$target/.complete"
}

debian_root() { make_root "$1" "$1" "$debian_mirror" "$1"; }

# One script of debootstrap, gutsy, serves all Ubuntus, also those that are too new for it to know.
ubuntu_root() {
  unpack_debian_package ubuntu-keyring trixie main
  make_root "$1" "$1" "$ubuntu_mirror" gutsy \
    --keyring="$work/packages/ubuntu-keyring/usr/share/keyrings/ubuntu-archive-keyring.gpg"
  printf "deb $ubuntu_mirror %s main universe\n" "$1" "$1-updates" \
    >"$work/roots/$1/etc/apt/sources.list"
}

# unpack_debian_package NAME RELEASE COMPONENT leaves this machine's own package lists alone.
unpack_debian_package() (
  [[ ! -d $work/packages/$1 ]] || exit 0
  mkdir -p "$work/packages/apt/lists/partial"
  cd "$work/packages/apt" || exit
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $debian_mirror $2 $3" >sources
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
  "${apt[@]}" update
  "${apt[@]}" download "$1"
  dpkg-deb --extract "$1"_*.deb unpacked
  mv unpacked "../$1"
  rm "$1"_*.deb
)

# in_root NAME [VARIABLE=value...] COMMAND... The mounts are private, and end with the command.
in_root() {
  # shellcheck disable=SC2016 # the inner shell expands them
  "${launcher[@]}" unshare --mount bash -ec '
    mkdir -p "$0$1"
    mount --bind "$1" "$0$1"
    for folder in /proc /dev /sys; do mount --rbind $folder "$0$folder"; done
    exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8 "${@:2}"
  ' "$work/roots/$1" "$work" "${@:2}"
}
launcher=()

arm64_root() {
  make_root arm64 bookworm "$debian_mirror" bookworm
  local libraries=(libboost-dev libboost-program-options-dev libboost-context-dev libfmt-dev
    libgmp-dev libcairo2-dev libpango1.0-dev libxxhash-dev libutf8proc-dev liblz4-dev libzstd-dev
    libarchive-dev libseccomp-dev pkgconf)
  in_root arm64 dpkg --add-architecture arm64
  in_root arm64 apt-get -qq update
  in_root arm64 DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
    g++-aarch64-linux-gnu binutils-multiarch qemu-user-static cmake make ninja-build jq \
    nlohmann-json3-dev libeigen3-dev doctest-dev fonts-dejavu-core poppler-utils "${libraries[@]/%/:arm64}"
  # Before version 8, qemu keeps a record for each page, and --check reserves terabytes of them.
  unpack_debian_package qemu-user trixie main
  cp "$work/packages/qemu-user/usr/bin/qemu-aarch64" "$work/roots/arm64/usr/bin/qemu-aarch64-static"
  cat >"$work/roots/arm64/arm64.cmake" <<END
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CROSSCOMPILING_EMULATOR /usr/bin/qemu-aarch64-static)
END
}

# gpuhost starts itself and its tools, so the kernel must hand arm64 programs to qemu. From Linux 6.7
# on a user namespace can ask for that, and the rest of the machine is not affected.
in_arm64_root() {
  # shellcheck disable=SC2016 # the inner shell expands them
  local launcher=(unshare --user --map-root-user --mount bash -ec '
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    sed "s|:/usr/|:$0/usr/|" "$0/usr/lib/binfmt.d/qemu-aarch64.conf" >/proc/sys/fs/binfmt_misc/register
    exec "$@"' "$work/roots/arm64")
  in_root arm64 CXX=aarch64-linux-gnu-g++ PKG_CONFIG=aarch64-linux-gnu-pkg-config \
    CMAKE_TOOLCHAIN_FILE=/arm64.cmake "$@"
}

# Tests call the compiler by its usual names, which must not lead to this machine's own.
conda_toolchain() {
  conda_environment "$work/conda/$1" "${@:2}" "${conda_build_packages[@]}"
  for name in g++ c++; do ln -sf x86_64-conda-linux-gnu-g++ "$work/conda/$1/bin/$name"; done
}

# in_conda NAME [VARIABLE=value...] COMMAND... This machine's own nvcc stays out of sight.
in_conda() {
  local prefix=$work/conda/$1
  env -i "PATH=$prefix/bin:/usr/bin:/bin" "HOME=$HOME" LANG=C.UTF-8 "CMAKE_PREFIX_PATH=$prefix" \
    "CXX=$prefix/bin/x86_64-conda-linux-gnu-g++" "${@:2}"
}

# These two set $nvcc. CUPTI and NVTX are optional, so rows build with and without them.
cuda_toolkit() {
  local parts=(cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl libcublas-dev)
  [[ $1 == 12.0 ]] || parts+=(cuda-cupti-dev)
  [[ $1 != 12.4 ]] || parts+=(cuda-nvtx-dev)
  conda_environment "$work/conda/cuda-$1" "cuda-version=$1" "${parts[@]}"
  nvcc=$work/conda/cuda-$1/bin/nvcc
}

# conda-forge has no nvcc before 12.0.
debian_nvcc_11() {
  unpack_debian_package nvidia-cuda-toolkit bookworm non-free
  nvcc=$work/packages/nvidia-cuda-toolkit/usr/lib/nvidia-cuda-toolkit/bin/nvcc
}
