"""Instructions under qemu, beside the peers for the same processor."""
