#!/bin/sh
# Packs a build as Debian packages. Run from the repository root, after `make all`.
set -eu
: "${MAKE:=make}"
out=$(realpath -m "$1") release=$2
source=$out/source stage=$out/source/stage

rm -rf "$out"
mkdir -p "$source"
cp -a deploy/debian "$source"
cp systemd/* "$source/debian"
$MAKE --no-print-directory -s install DESTDIR="$stage" PREFIX=/usr
install -Dm644 -t "$stage/etc/strided" deploy/strided.conf
for page in docs/*.[158].md; do
    name=$(basename "$page" .md)
    go-md2man -in "$page" | install -Dm644 /dev/stdin "$stage/usr/share/man/man${name##*.}/$name"
done
printf 'strided (%s) unstable; urgency=medium\n\n  * See docs/changelog.md in the source.\n\n -- %s  %s\n' \
    "$release" "$(sed -n 's/^Maintainer: //p' deploy/debian/control)" "$(date -R)" >"$source/debian/changelog"

(cd "$source" && MAKEFLAGS='' DEB_BUILD_OPTIONS=noautodbgsym dpkg-buildpackage -b -uc) >"$out/log" 2>&1 ||
    { cat "$out/log" >&2 && exit 1; }
rm -rf "$source"
ls "$out"/*.deb
