"""Builds anysize. `scons -h` lists the targets and the options."""

from anysize_build import cuda, library, options, packaging, toolchain

EnsureSConsVersion(4, 0)
SetOption("num_jobs", options.default_jobs())

settings, help_text = options.read(ARGUMENTS, COMMAND_LINE_TARGETS)
Help(help_text)
if GetOption("help"):
    Return()

SConsignFile(f"{settings.directory}/signatures")
env, found = toolchain.configure(settings)
print(found.summary())

lib = library.build(env, settings, found)
gpu = cuda.build(lib, settings, found, COMMAND_LINE_TARGETS)
Default(lib.static, lib.shared)
if gpu:
    Default(gpu.static, gpu.shared)
    packaging.install(lib, gpu, settings, found)
packaging.dist(env, settings)
Export("env", "settings", "found", "lib", "gpu")
for folder in ("examples", "perf", "tests"):
    SConscript(
        f"{folder}/SConscript", variant_dir=f"{settings.directory}/{folder}", duplicate=False
    )
SConscript(["python/SConscript", "tools/SConscript"])
