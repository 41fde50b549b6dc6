#!/bin/sh
# usage: fetch.sh FOLDER arm64|armhf     Debian's OpenCV and OpenBLAS for that processor
#        fetch.sh FOLDER cmsis PYTHON    the source of CMSIS-DSP
# Unpacks them into the folder, and installs nothing.
set -eu
folder=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$folder" "$work/lists/partial" "$work/cache/archives/partial"

if [ "$2" = cmsis ]; then
    "$3" -m pip download -q --no-deps --no-binary cmsisdsp -d "$work" cmsisdsp==1.10.3
    tar -xf "$work"/cmsisdsp-*.tar.gz -C "$folder" --strip-components=1
else
    : >"$work/status"
    set -- -qq -o APT::Architecture="$2" -o APT::Architectures="$2" -o APT::Sandbox::User=root \
        -o Dir::State::lists="$work/lists" -o Dir::State::status="$work/status" -o Dir::Cache="$work/cache"
    apt-get "$@" update
    apt-get "$@" -y --download-only --no-install-recommends install libopencv-imgproc-dev libopenblas-serial-dev
    for package in "$work"/cache/archives/*.deb; do dpkg -x "$package" "$folder"; done
fi
: >"$folder/fetched"
