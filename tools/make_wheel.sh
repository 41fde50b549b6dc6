#!/bin/sh
# An sdist, and a wheel that holds its OpenMP runtime. Only what has changed is compiled again.
# usage: make_wheel.sh FOLDER
set -eu
folder=$1
rm -rf "$folder"/*.whl "$folder"/*.tar.gz "$folder/plain"
python3 -m build --quiet --no-isolation --sdist --wheel -Cbuild-dir="$folder/objects" -o "$folder/plain"
mv "$folder"/plain/*.tar.gz "$folder"
auditwheel repair --wheel-dir "$folder" "$folder"/plain/*.whl 2>"$folder/plain/said" || { cat "$folder/plain/said" && exit 1; }
ls "$folder"/*.whl "$folder"/*.tar.gz
