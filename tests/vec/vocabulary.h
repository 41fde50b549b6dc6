#ifndef TESTS_VEC_VOCABULARY_H
#define TESTS_VEC_VOCABULARY_H

#include "core/dispatch.h"

typedef void vocabulary_check(void);
DECLARE_KERNEL(vocabulary_check, check_vocabulary);

#endif
