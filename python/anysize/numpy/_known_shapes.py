"""The shapes of results that are slow to work out. A program asks for the same few again and again.

PyTorch's symbolic sizes cannot be keys, so only these functions remember them.
"""

from functools import lru_cache

from .. import _shapes

grid_sample = lru_cache(_shapes.grid_sample)
warp = lru_cache(_shapes.warp)
resize = lru_cache(_shapes.resize)
knn = lru_cache(_shapes.knn)
search = lru_cache(_shapes.search)
farthest_points = lru_cache(_shapes.farthest_points)
