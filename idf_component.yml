description: Tensor operators that are right at any size
license: MIT
dependencies:
  idf: ">=5.1"
