"""What each `target=` means: its tools, their packages, and how its programs run here."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]

# The Clang that the vocabularies of WebAssembly and RISC-V are tested with.
CLANG = "clang-19"

CORTEX_M4F = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16".split()

# By the compiler's name.
PACKAGES = {
    CLANG: "clang-19, lld-19 and llvm-19",
    "arm-none-eabi-gcc": "gcc-arm-none-eabi and picolibc-arm-none-eabi",
    "x86_64-linux-gnu-gcc": "gcc-x86-64-linux-gnu",
    "x86_64-w64-mingw32-gcc": "gcc-mingw-w64-x86-64-win32",
}


@dataclass(frozen=True)
class Tools:
    """A target's defaults."""

    cc: str
    ar: str
    cflags: tuple[str, ...] = ()
    ldflags: tuple[str, ...] = ()


def tools_of(target: str, isas: list[str] | None, cflags: list[str]) -> Tools:
    if target.startswith("wasm32"):
        simd = ("-msimd128",) if isas is None or "wasm" in isas else ()
        return Tools(f"{CLANG} --target={target}", "llvm-ar-19", simd)
    if target.startswith("riscv64") and isas and "rvv" in isas:
        clang = f"{CLANG} --target={target}"
        return Tools(clang, f"{target}-ar", ("-march=rv64gcv",), ("-fuse-ld=lld",))
    if target.endswith("-macos"):
        # Zig's Clang brings the system's headers.
        zig = f"{ROOT}/build/venv/bin/python -m ziglang"
        return Tools(f"{zig} cc -target {target}", f"{zig} ar")
    named = any(flag.startswith(("-mcpu", "-march")) for flag in cflags)
    processor = CORTEX_M4F if target == "arm-none-eabi" and not named else []
    return Tools(f"{target}-gcc", f"{target}-ar", tuple(processor))


def package_of(compiler: str) -> str | None:
    """What Debian and Ubuntu have it in."""
    usual = f"gcc-{compiler.removesuffix('-gcc')}" if compiler.endswith("-linux-gnu-gcc") else None
    if compiler == "arm-linux-gnueabihf-gcc":
        usual = "gcc-arm-linux-gnueabihf"
    return PACKAGES.get(compiler, compiler if compiler in ("gcc", "clang") else usual)


def c_library_of(target: str) -> str:
    """The package, likewise."""
    if target.startswith("wasm32"):
        return "wasi-libc and libclang-rt-19-dev-wasm32"
    if target == "arm-none-eabi":
        return "picolibc-arm-none-eabi"
    processor = target.split("-")[0]
    name = {"aarch64": "arm64", "arm": "armhf", "x86_64": "amd64"}.get(processor, processor)
    return f"libc6-dev-{name}-cross" if target else "libc6-dev"


def system_of(macros: dict[str, str]) -> str:
    """From what the compiler predefines. Each has its conventions, and a folder in tests/kit."""
    systems = {"_WIN32": "windows", "__APPLE__": "macos", "__wasm__": "wasi", "__unix__": "posix"}
    return next((system for macro, system in systems.items() if macro in macros), "bare")


@dataclass(frozen=True)
class Board:
    """A Cortex-M board of qemu's. Output and the exit status go by semihosting."""

    machine: str
    ram: int
    flash: int = 0
    more_flags: tuple[str, ...] = ()
    ram_size: int = 16 << 20

    def link_flags(self) -> list[str]:
        memory = {
            "flash": self.flash,
            "flash_size": 0x200000,
            "ram": self.ram,
            "ram_size": self.ram_size,
            "stack_size": 0x20000,
        }
        symbols = ",".join(f"--defsym=__{name}={value:#x}" for name, value in memory.items())
        return ["--oslib=semihost", "--crt0=semihost", f"-Wl,{symbols}", *self.more_flags]

    def emulator(self) -> list[str]:
        quiet = "-nographic -monitor none -serial none -nic none -semihosting-config enable=on"
        return ["qemu-system-arm", "-M", self.machine, *quiet.split(), "-kernel"]


def board_of(macros: dict[str, str]) -> Board:
    """One whose processor has every instruction of the build's."""
    if macros["__ARM_ARCH"] == "8":
        script = f"-Wl,-T,{Path(__file__).parent}/an547.ld"
        return Board("mps3-an547", 0x60000000, 0x1000000, (script,), ram_size=256 << 20)
    if "__ARM_FEATURE_NUMERIC_MAXMIN" in macros or int(macros.get("__ARM_FP", "0"), 0) & 8:
        return Board("mps2-an500", 0x60000000)
    return Board("mps2-an386", 0x21000000)


def emulator_of(target: str, system: str) -> list[str]:
    """For a target with an operating system."""
    if system == "windows":
        return ["env", "WINEDEBUG=-all", f"WINEPREFIX={ROOT}/build/wine", "wine"]
    if system == "wasi":
        # With its fast calls into WASI, Node.js 20 can crash as a program's memory grows.
        flags = ["--no-warnings", "--no-turbo-fast-api-calls"]
        return ["node", *flags, f"{ROOT}/tests/kit/wasi/run.mjs"]
    processor = target.split("-")[0]
    # qemu's AVX2 is faulty, and a processor without it is the one worth emulating.
    models = {"x86_64": "Nehalem", "riscv64": "rv64,v=true,vlen=128,vext_spec=v1.0"}
    return [f"qemu-{processor}", *(["-cpu", models[processor]] if processor in models else [])]
