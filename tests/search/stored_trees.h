static const unsigned char tree_of_f32[1024] = {0}, tree_of_f64[768] = {0};
