#!/bin/sh
# Copies a build, with every library that it needs but the C library, to a folder that can move.
set -eu
build=$1 out=$2 limit_mib=48

rm -rf "$out"
mkdir -p "$out/tests"
cp -a "$build/bin" "$build/lib" client/include "$out"
cp -a "$build/tests/." "$out/tests"
rm "$out/lib/libstride.a"
mkdir -p "$out/python"
cp -a "$build/python/strided" "$out/python"
cp -a tests/python tests/sweep "$out/tests"
ln -sf ../../bin/strided "$out/python/strided/strided"
# shellcheck disable=SC2016
patchelf --set-rpath '$ORIGIN/../../lib' "$out/python/strided/_core.abi3.so"

ldd "$build"/bin/* "$build/tests/suite" "$build/tests/bench" | awk '$2 == "=>" { print $3 }' | sort -u |
    grep -Ev '/(libstride|libc|libm|libdl|librt|libpthread|libresolv)\.so' |
    while read -r library; do
        cp -L "$library" "$out/lib"
        # shellcheck disable=SC2016
        patchelf --set-rpath '$ORIGIN' "$out/lib/${library##*/}"
    done

size_mib=$(du -sm "$out" | cut -f1)
echo "$out: $size_mib MiB. Run tests/suite, tests/bench or bin/stridectl doctor from any copy of it,"
echo "or put its folder python on PYTHONPATH."
[ "$size_mib" -lt "$limit_mib" ] || { echo "That is over the limit of $limit_mib MiB." >&2 && exit 1; }
