#!/usr/bin/env bash
# Installs what is missing, builds accel into build/, and runs a demo or the tests.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

build_packages=(cmake ninja-build clang-22 libclang-22-dev libclang-cpp22-dev
  llvm-22-dev libisl-dev libgmp-dev libfmt-dev nlohmann-json3-dev python3)
test_packages=(llvm-22-tools lld-22 libclang-rt-22-dev libomp-22-dev libgtest-dev
  libopenblas-dev libopenmpi-dev openmpi-bin ccache g++ make pkgconf)

install_packages() {
  local package missing=() as_root=()
  if ! grep -qsx 'ID=debian' /etc/os-release; then
    echo "This is not Debian. The build needs the equivalents of: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  if ((EUID)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
  fi
  "${as_root[@]}" apt-get update -qq
  if ! apt-cache show clang-22 &>/dev/null && grep -q bookworm /etc/os-release; then
    echo "Clang 22 is in Debian 12's security suite. Adding it to apt's sources:"
    echo "deb http://deb.debian.org/debian-security bookworm-security main" |
      "${as_root[@]}" tee /etc/apt/sources.list.d/bookworm-security.list
    "${as_root[@]}" apt-get update -qq
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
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
  install_packages "${build_packages[@]}"
  [[ -e build/CMakeCache.txt ]] || set -- "$1" -DBUILD_TESTING=OFF "${@:2}"
  build "${@:2}"
  [[ $1 == build ]] || demo
  ;;
test)
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  build -DBUILD_TESTING=ON "${@:2}"
  ctest --test-dir build --output-on-failure
  ;;
packages)
  install_packages "${build_packages[@]}" "${test_packages[@]}" "${@:2}"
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
