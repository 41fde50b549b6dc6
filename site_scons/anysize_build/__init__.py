"""The parts of the SCons build."""
