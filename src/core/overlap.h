/* Whether views share bytes. Both tests take measured, non-empty views, and may say true of an
 * intricate interleaving that shares none. They never say false of one that does. */
#ifndef ASZ_CORE_OVERLAP_H
#define ASZ_CORE_OVERLAP_H

#include "core/extent.h"

bool asz_overlaps_itself(const asz_tensor *t);

bool asz_overlaps(const asz_tensor *a, const asz_extent *a_extent, const asz_tensor *b,
                  const asz_extent *b_extent);

#endif
