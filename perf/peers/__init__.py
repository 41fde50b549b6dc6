"""The side-by-side run against other libraries; `scons peers` starts it."""
