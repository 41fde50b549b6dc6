"""Builds anysize. `scons -h` lists the targets and the options."""

from anysize_build import library, options, toolchain

EnsureSConsVersion(4, 0)
SetOption("num_jobs", options.default_jobs())

settings, help_text = options.read(ARGUMENTS)
Help(help_text)
if GetOption("help"):
    Return()

SConsignFile(f"{settings.directory}/signatures")
env, found = toolchain.configure(settings)
print(found.summary())

lib = library.build(env, settings, found)
Default(lib.static, lib.shared)
Export("env", "settings", "found", "lib")
for folder in ("examples", "perf", "tests"):
    SConscript(
        f"{folder}/SConscript", variant_dir=f"{settings.directory}/{folder}", duplicate=False
    )
SConscript("tools/SConscript")
