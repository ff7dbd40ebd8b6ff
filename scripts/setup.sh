#!/bin/sh
# Installs those of the named programs that are missing. GMP and MPFR, built from source, need m4 and cc.
set -eu

missing=
for program in "$@"; do
    command -v "$program" >/dev/null || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Runs an install command on the missing programs, with its first argument as the C compiler's package.
install() {
    compiler=$1
    shift
    for program in $missing; do
        if [ "$program" = cc ]; then set -- "$@" "$compiler"; else set -- "$@" "$program"; fi
    done
    echo "Installing what is missing:$missing"
    "$@"
}

if command -v apt-get >/dev/null; then
    echo "Updating the package lists, to install:$missing"
    as_root apt-get update -qq
    install build-essential as_root apt-get install -y -qq
elif command -v dnf >/dev/null; then
    install gcc as_root dnf install -y
elif command -v pacman >/dev/null; then
    install gcc as_root pacman -S --needed --noconfirm
elif command -v apk >/dev/null; then
    install build-base as_root apk add
elif command -v brew >/dev/null; then
    install gcc brew install
else
    echo "Please install:$missing. None of apt-get, dnf, pacman, apk and brew is here to do it." >&2
    exit 1
fi
