#!/usr/bin/env bash
# usage: make-packages.sh BUILD OUT
# Makes the .deb and the tarball of a finished build, and prints their paths.
set -euo pipefail
umask 022

build=$1 out=$2
version=$(sed -n 's/^Version: //p' "$build/packaging/control")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"

root=$stage/root
DESTDIR=$root cmake --install "$build" --prefix /usr --strip >/dev/null
doc=$root/usr/share/doc/claro
while read -r name; do
  [[ -s $doc/notices/$name ]] || { echo "$0: this system has no copyright file for $name" >&2 && exit 1; }
done <"$build/packaging/notices.txt"
gzip -9n "$root/usr/share/man/man1/claro.1"

# The tarball cannot know where it will be, so its .icd file leaves the search to the dynamic linker.
name=claro-$version-linux-x86_64
cp -al "$root/usr" "$stage/$name"
mkdir -p "$stage/$name/etc/OpenCL/vendors"
cp "$(dirname "$0")/movable.icd" "$stage/$name/etc/OpenCL/vendors/claro.icd"
tar --create --gzip --sort=name --owner=0 --group=0 --directory "$stage" --file "$out/$name.tar.gz" "$name"

# The .icd file is no conffile: one that outlived the package would name a library that is gone.
mkdir "$root/DEBIAN"
cat "$doc/LICENSE" "$doc/NOTICES.md" >"$doc/copyright"
{ cat "$build/packaging/control" && echo "Installed-Size: $(du -sk "$root" | cut -f1)"; } >"$root/DEBIAN/control"
(cd "$root" && find etc usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$out/claro_${version}_amd64.deb" >/dev/null

printf '%s\n' "$out/$name.tar.gz" "$out/claro_${version}_amd64.deb"
