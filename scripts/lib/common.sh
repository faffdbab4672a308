# shellcheck shell=bash
# Shared by the scripts: moves to the project's root and installs missing Debian packages.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 1

fail() {
  echo "$0: $*" >&2
  exit 1
}

# need PACKAGE...: installs those that are not there yet.
need() {
  if ! command -v dpkg-query >/dev/null; then
    echo "$0: this is not Debian; assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "sudo is missing; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq || echo "$0: some package lists could not be updated; trying anyway" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" ||
    fail "could not install the packages. Debian 12 has LLVM 22 in bookworm-security: is that among apt's sources?"
}

configure() {
  local packages
  mapfile -t packages <packaging/debian-packages.txt
  need "${packages[@]}"
  cmake --preset default --log-level=WARNING >/dev/null
}

# build [TARGET...]
build() {
  configure
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
}

# Makes Claro the only platform that OpenCL programs see from here on.
use_claro_alone() {
  export OCL_ICD_VENDORS=$PWD/build/etc/OpenCL/vendors/
  unset OCL_ICD_FILENAMES
}
