#!/bin/sh
# Installs the Debian or Ubuntu packages that the given purposes need and the machine lacks.
set -eu

wanted=
for purpose; do
    case $purpose in
    build) wanted="$wanted libc6-dev binutils pkg-config protobuf-c-compiler libprotobuf-c-dev
                   libuv1-dev libxxhash-dev ocl-icd-opencl-dev libpng-dev libssl-dev
                   libinih-dev libsystemd-dev libmicrohttpd-dev libjson-c-dev
                   libclblast-dev libvkfft-dev" ;;
    run) wanted="$wanted pocl-opencl-icd libopenblas0-pthread liblapacke libfftw3-single3
                 libfftw3-double3" ;;
    test) wanted="$wanted libcriterion-dev librandom123-dev systemd socat" ;;
    lint) wanted="$wanted clang-format-22 clang-tidy-22 shellcheck" ;;
    peers) wanted="$wanted python3-numpy python3-scipy" ;;
    bundle) wanted="$wanted patchelf" ;;
    python) wanted="$wanted python3-dev python3-venv" ;;
    fuzz) wanted="$wanted clang-22 libclang-rt-22-dev llvm-22" ;;
    deb) wanted="$wanted debhelper go-md2man" ;;
    *) echo "Usage: $0 [build|run|test|lint|peers|bundle|python|fuzz|deb]..." >&2 && exit 2 ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    # shellcheck disable=SC2086
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the likes of:" $wanted
    exit 0
fi

missing=
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing packages:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
# shellcheck disable=SC2086
if ! { $as_root apt-get update -qq || echo "Going on with the package lists as they are."; } ||
    ! $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing; then
    echo "The packages could not be installed. As root, run: apt-get install$missing" >&2
    exit 1
fi
