"""anysize beside PyTorch on a GPU. It needs no other peer."""
