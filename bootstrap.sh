#!/usr/bin/env bash
# Installs what is missing, builds accel into build/, and runs a demo or the tests.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

debian_build=(cmake ninja-build clang-22 libclang-22-dev libclang-cpp22-dev
  llvm-22-dev libisl-dev libgmp-dev libfmt-dev nlohmann-json3-dev python3)
debian_test=(llvm-22-tools lld-22 libclang-rt-22-dev libomp-22-dev libgtest-dev
  libopenblas-dev libopenmpi-dev openmpi-bin ccache g++ make pkgconf)
if [[ $(uname -m) != aarch64 ]]; then
  debian_test+=(qemu-user g++-aarch64-linux-gnu)
fi
conda_build=(cmake ninja clangdev=22 llvm-openmp=22 'isl=*=gmp*' gmp fmt nlohmann_json)
conda_test=(python lit lld=22 gtest openblas ccache make pkg-config)

# Where conda-forge's packages go.
environment=$PWD/build-env

# Fails, having changed nothing, where Debian's packages cannot be had.
install_from_debian() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  grep -qsx 'ID=debian' /etc/os-release || return 1
  if ((EUID)); then
    as_root=(sudo)
    command -v sudo >/dev/null && sudo true || return 1
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || exit
  if ! apt-cache show clang-22 &>/dev/null; then
    grep -q bookworm /etc/os-release || return 1
    echo "Clang 22 is in Debian 12's security suite. Adding it to apt's sources:"
    echo "deb http://deb.debian.org/debian-security bookworm-security main" |
      "${as_root[@]}" tee /etc/apt/sources.list.d/bookworm-security.list || exit
    "${as_root[@]}" apt-get update -qq || exit
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" || exit
}

install_from_conda_forge() {
  local package missing=() client verb=create
  for package; do
    compgen -G "$environment/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null ||
      missing+=("$package")
  done
  if ((${#missing[@]})); then
    if ! client=$(type -P micromamba || type -P mamba || type -P conda); then
      cat >&2 <<MESSAGE
Debian's packages cannot be installed here, so accel would take conda-forge's.
Put micromamba, mamba or conda on the PATH, and run this again. None needs root,
and micromamba is a single file. To use a Clang 22 of your own instead, see
docs/building.md.
MESSAGE
      exit 1
    fi
    echo "Installing ${missing[*]} from conda-forge into $environment"
    [[ ! -d $environment/conda-meta ]] || verb=install
    # A cluster's home folders are small, so the downloads stay here too.
    CONDA_PKGS_DIRS=${CONDA_PKGS_DIRS-$environment-downloads} "$client" "$verb" --yes --quiet \
      --prefix "$environment" --override-channels --channel conda-forge "$@"
  fi
  export PATH=$environment/bin:$PATH CMAKE_PREFIX_PATH=$environment
}

# Installs what the build needs, or with `test` what the tests need too. Further
# arguments are Debian's packages. A checkout that has used conda-forge keeps to it.
install_packages() {
  local debian=("${debian_build[@]}" "${@:2}") conda=("${conda_build[@]}")
  if [[ $1 == test ]]; then
    debian+=("${debian_test[@]}")
    conda+=("${conda_test[@]}")
  fi
  if [[ -d $environment ]] || ! install_from_debian "${debian[@]}"; then
    install_from_conda_forge "${conda[@]}"
  fi
}

build() {
  cmake --preset default --log-level=WARNING "$@"
  cmake --build --preset default
}

# Builds one example with and without accel, and compares the two.
demo() {
  local source=examples/matmul/matmul.c out=build/demo
  local flags=(-O3 -march=native)
  mkdir -p "$out"
  printf '\n== What the mapper chose: accel-cc %s -Rpass=accel %s\n' "${flags[*]}" "$source"
  build/bin/accel-cc "${flags[@]}" -Rpass=accel -fno-caret-diagnostics "$source" -o "$out/accel" 2>&1 |
    sed -E '/: global, /d; s/.*:([0-9]+):[0-9]+: remark:/line \1,/; s/ \[-Rpass=accel]//'
  echo "Where a line has several GPU kernels, the size of the matrices picks one."
  clang-22 "${flags[@]}" "$source" -o "$out/clang"

  printf '\n== Where it ran\n'
  ACCEL_LOG=1 "$out/accel" >"$out/accel.txt"
  "$out/clang" >"$out/clang.txt"

  printf '\n== Against plain Clang\n'
  diff <(grep checksum "$out/clang.txt") <(grep checksum "$out/accel.txt")
  echo "The results agree, bit for bit."
  awk '/seconds/ { time[n++] = $2 } END {
    printf "Clang took %.3f s and accel %.3f s: a speed-up of %.1f.\n",
      time[0], time[1], time[0] / time[1] }' "$out/clang.txt" "$out/accel.txt"
}

case ${1-} in
build | demo)
  install_packages build
  [[ -e build/CMakeCache.txt ]] || set -- "$1" -DBUILD_TESTING=OFF "${@:2}"
  build "${@:2}"
  [[ $1 == build ]] || demo
  ;;
test)
  install_packages test
  build -DBUILD_TESTING=ON "${@:2}"
  ctest --test-dir build --output-on-failure
  ;;
packages)
  install_packages test "${@:2}"
  ;;
*)
  cat >&2 <<'USAGE'
Usage: ./bootstrap.sh demo|test|build [CMake option...]
       ./bootstrap.sh packages [package...]

  demo      build, then compare an example with plain Clang's build of it
  test      build, then run every test
  build     build into build/
  packages  only install what the build and the tests need
USAGE
  exit 2
  ;;
esac
