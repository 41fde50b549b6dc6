/* anysize: tensor operators that are right at any size.
 *
 *     asz_tensor image = ASZ_TENSOR(pixels, ASZ_F32, 1, 3, 720, 1280);
 *     asz_tensor grid = ASZ_TENSOR(points, ASZ_F32, 1, 224, 224, 2);
 *     asz_tensor out = ASZ_TENSOR(result, ASZ_F32, 1, 3, 224, 224);
 *     asz_status status = asz_grid_sample(NULL, &out, &image, &grid, NULL);
 *
 * Every operator takes a context, its outputs, its inputs, and options if it has any. A NULL
 * context or NULL options mean all fields zero. The caller owns all memory. A call that does not
 * return ASZ_OK has written nothing to its outputs. */
#ifndef ANYSIZE_ANYSIZE_H
#define ANYSIZE_ANYSIZE_H

#include <anysize/camera.h>
#include <anysize/context.h>
#include <anysize/copy.h>
#include <anysize/cuda.h>
#include <anysize/detection.h>
#include <anysize/distance.h>
#include <anysize/mask.h>
#include <anysize/matmul.h>
#include <anysize/resize.h>
#include <anysize/sample.h>
#include <anysize/search.h>
#include <anysize/status.h>
#include <anysize/tensor.h>

#endif
