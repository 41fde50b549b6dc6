# What the checks from outside share. They source this from the project's root.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

readme_program() { sed -n "/^\`\`\`${1:-c}\$/,/^\`\`\`\$/{/^\`\`\`/!p;}" README.md; } # [LANGUAGE]

# Reads the names that a shared library exports.
check_exports() {
    LC_ALL=C sort >"$work/exported"
    grep -v '^asz_cuda_' tests/outside/exports.txt | diff - "$work/exported" ||
        fail "the exports are not the pinned names"
}
