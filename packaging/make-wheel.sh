#!/usr/bin/env bash
# usage: make-wheel.sh OUT
# Makes the wheel of this checkout, and prints its path.
set -euo pipefail
umask 022

out=$1 root=$(dirname "$0")/..
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

/usr/bin/python3 -m venv "$stage/tools"
PATH=$stage/tools/bin:$PATH
pip install --quiet --no-compile auditwheel patchelf
pip wheel --quiet --wheel-dir "$stage/built" "$root"
# This fails if a file asks more of a system than the tag promises.
auditwheel repair --plat manylinux_2_34_x86_64 --only-plat --wheel-dir "$stage/checked" "$stage"/built/*.whl
install -D --mode 644 --target-directory "$out" "$stage"/checked/*.whl
echo "$out/$(basename "$stage"/checked/*.whl)"
