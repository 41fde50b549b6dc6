#!/bin/sh
# Builds the firmware example by the recipe in docs/embedding.md, without SCons, and runs it on
# qemu's Cortex-M4F.
set -eu
. tests/outside/common.sh
sed -n '/^## Your own build system/,/^## /p' docs/embedding.md | sed -n '/^```sh$/,/^```$/{/^```/!p;}' >"$work/recipe.sh"
cp -r include src simd examples/firmware.c tests/outside/short_enums.c "$work"
cd "$work"
export CC="arm-none-eabi-gcc --specs=picolibc.specs -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"
sh -eu recipe.sh

runs() { # SOURCE FLAG...
    $CC --oslib=semihost --crt0=semihost -Os -Iinclude "$@" ./*.o -lm -o program.elf -Wl,--gc-sections \
        -Wl,--defsym=__flash=0,--defsym=__flash_size=0x400000,--defsym=__ram=0x20000000,--defsym=__ram_size=0x400000 \
        -Wl,--defsym=__stack_size=0x2000
    qemu-system-arm -M mps2-an386 -nographic -monitor none -serial none -nic none \
        -semihosting-config enable=on -kernel program.elf
}
runs short_enums.c -fno-short-enums -Wl,--no-enum-size-warning
runs firmware.c
if nm program.elf | grep -wE 'malloc|free|sbrk'; then
    echo "FAILED: the firmware has a heap" >&2
    exit 1
fi
