#!/bin/sh
# Installs the package in every way that pip has, each in a new environment outside the checkout,
# and runs the README's program there.
# usage: pip.sh WHEEL_FOLDER
set -eu
root=$PWD wheels=$(cd "$1" && pwd)
. tests/outside/common.sh
unset ANYSIZE_LIBRARY PYTHONPATH
readme_program python >"$work/readme.py"
cat >"$work/built_with.py" <<'END'
import os, anysize, numpy
before = len(os.listdir("/proc/self/task"))
ones, out = numpy.ones((300, 300)), numpy.empty((300, 300))
assert anysize.numpy.matmul(ones, ones, threads=3).min() == 300
assert len(os.listdir("/proc/self/task")) == before + 2, "the library has no threads"
anysize.matmul(out, ones, ones)
assert out.min() == 300
print(*anysize.available_isas())
END
cd "$work"

installs() { # PYTHON ARGUMENT...
    rm -rf venv
    "$1" -m venv venv
    shift
    venv/bin/pip install --quiet --disable-pip-version-check "$@"
    [ "$(venv/bin/pip list --format=freeze --exclude pip --exclude setuptools --disable-pip-version-check | sed 's/=.*//' | xargs)" = "anysize numpy" ] || fail "$* needs more than NumPy"
    [ "$(venv/bin/python readme.py)" = "[2.5 1.5]" ] || fail "the README's program, from $*"
    venv/bin/python built_with.py >isas
}

"$root/build/venv/bin/auditwheel" show "$wheels"/*.whl | tr '\n' ' ' | grep -o 'consistent with[^.]*manylinux[^.]*' ||
    fail "auditwheel"
"$root/build/venv/bin/abi3audit" --strict --assume-minimum-abi3 3.10 "$wheels"/*-cp310-abi3-*.whl
python3 -m zipfile -l "$wheels"/*.whl | grep -E 'openblas|_cuda' && fail "the wheel holds those"

every_isa=$(PYTHONPATH=$root/python ANYSIZE_LIBRARY=$root/build/lib/libanysize.so \
    "$root/build/venv/bin/python" -c 'import anysize; print(*anysize.available_isas())')
versions=
for python in python3 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[0-9]*/bin/python3; do
    version=$("$python" -V 2>/dev/null) || continue
    case "$versions " in *"$version "*) continue ;; esac
    installs "$python" "$wheels"/*.whl
    [ "$(cat isas)" = "$every_isa" ] || fail "the wheel has $(cat isas), and not $every_isa"
    versions="$versions $version"
done
echo "The wheel serves$versions."

# The wheel was built by the same files, so these leave the slow part out.
export SKBUILD_CMAKE_DEFINE='ANYSIZE_ISAS=scalar;ANYSIZE_CFLAGS=-O0'
installs python3 "$wheels"/*.tar.gz
[ "$(cat isas)" = scalar ] || fail "an option of CMake's was ignored"
installs python3 --editable "$root/python"
if git -C "$root" rev-parse --git-dir >/dev/null 2>&1; then
    installs python3 "git+file://$root"
else
    echo "skipped: the git URL, for want of a repository"
fi
echo "So do the sdist, an editable folder and the git URL."
