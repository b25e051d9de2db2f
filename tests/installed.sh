#!/bin/sh
# Installs into a temporary folder, and builds and runs programs against that as a user would.
# Run from the repository root, after `make all python-checked`.
# shellcheck disable=SC2046,SC2086 # Commands and lists of flags are meant to split into words.
set -eu
: "${MAKE:=make}" "${CC:=cc}" "${CXX:=c++}"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
prefix=$folder/prefix
strict='-Wall -Wextra -Wpedantic -Werror'

fail() {
    echo "installed.sh: $*" >&2
    exit 1
}

# Runs a build of small.c through a private daemon.
expect_answer() {
    got=$(env STRIDE_URL=private: "$@") || true
    [ "$got" = '30 20 10' ] || fail "$* printed \"$got\""
}

$MAKE --no-print-directory -s install DESTDIR="$folder/stage" PREFIX="$prefix"
[ ! -e "$prefix" ] || fail 'make install wrote outside DESTDIR'
mv "$folder/stage$prefix" "$prefix"
[ -z "$(find "$folder/stage" ! -type d)" ] || fail 'make install wrote outside PREFIX'
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

[ "$("$prefix/bin/stridectl" --version)" = "stridectl $(pkg-config --modversion stride)" ] ||
    fail 'stridectl and stride.pc disagree on the version'
strays=$({ nm -D --defined-only "$prefix/lib/libstride.so" &&
    nm -g --defined-only "$prefix/lib/libstride.a"; } | awk 'NF == 3 && $3 !~ /^stride_[a-z]/')
[ -z "$strays" ] || fail "the libraries export names that are not in stride.h: $strays"

for program in example small; do
    $CC -std=c11 $strict "tests/installed/$program.c" -o "$folder/$program" \
        $(pkg-config --cflags --libs stride)
done
# The daemon is found beside the library.
expect_answer "$folder/small"

if command -v "${CXX%% *}" >/dev/null; then
    $CXX -std=c++11 $strict -x c++ tests/installed/small.c -o "$folder/small++" \
        $(pkg-config --cflags --libs stride)
    expect_answer "$folder/small++"
else
    echo "Skipped compiling stride.h as C++: there is no $CXX."
fi

rm "$prefix"/lib/libstride.so*
$CC -std=c11 $strict tests/installed/small.c -o "$folder/static" \
    $(pkg-config --static --cflags --libs stride)
expect_answer PATH="$prefix/bin:$PATH" "$folder/static"
STRIDE_URL=private: PATH=$folder "$folder/static" | grep -q 'cannot start strided' ||
    fail 'a missing daemon was not reported'

python=$PWD/build/venv/bin/python
"$python" -m pip install -q --no-deps --target "$folder/python" .
cd "$folder"
expect_answer PYTHONPATH=python "$python" -c \
    'import strided as xp; print(*xp.asarray([10, 20, 30])[::-1].tolist())'
echo 'The installed libraries work: shared, static and in Python.'
