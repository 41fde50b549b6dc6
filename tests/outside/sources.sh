#!/bin/sh
# The source archive and a git clone each build, install and serve a program. The arguments go to
# build.sh.
set -eu
. tests/outside/common.sh
./build.sh dist build="$work/packed" >/dev/null
mkdir "$work/archive"
tar -xzf "$work"/packed/anysize-*.tar.gz -C "$work/archive" --strip-components=1

if git rev-parse --git-dir >/dev/null 2>&1; then
    git ls-files | while read -r file; do
        [ -e "$work/archive/$file" ] || { echo "FAILED: the archive lacks $file" >&2; exit 1; }
    done
    git clone -q . "$work/clone"
    (cd "$work/clone" && sh tests/outside/install.sh "$@")
else
    echo "skipped: the git clone, for want of a repository"
fi
cd "$work/archive"
sh tests/outside/install.sh "$@"
