# A toolchain file for qemu's board. The projects name the processor, each in its own way.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT --specs=picolibc.specs)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(PROCESSOR -mcpu=cortex-m55 -mthumb -mfloat-abi=hard)
string(JOIN " " CMAKE_EXE_LINKER_FLAGS_INIT ${PROCESSOR} --oslib=semihost --crt0=semihost
  -Wl,--gc-sections,--defsym=__flash=0,--defsym=__flash_size=0x80000
  -Wl,--defsym=__ram=0x60000000,--defsym=__ram_size=0x400000,--defsym=__stack_size=0x8000)
