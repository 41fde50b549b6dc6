#include "kit/differences.h"

#include <math.h>

#include "kit/test.h"
#include "oracle/elements.h"

void kit_check_gradient(void (*forward)(const void *), const void *arguments, const asz_tensor *out,
                        const asz_tensor *grad_out, const asz_tensor *variable,
                        const asz_tensor *gradient) {
    const double step = 1e-7;
    ORACLE_EACH(variable, v) {
        double *x = (double *)v.address, difference = 0;
        const double kept = *x;
        for (int side = -1; side <= 1; side += 2) {
            *x = kept + side * step;
            forward(arguments);
            ORACLE_EACH(out, e) {
                difference +=
                    side * *(double *)e.address * *(double *)oracle_address(grad_out, e.index);
            }
        }
        *x = kept;
        const double wanted = difference / (2 * step), got = (double)oracle_at(gradient, v.index);
        REQUIRE(fabs(got - wanted) <= 1e-6 * (1 + fabs(wanted)),
                "element %lld has the gradient %.9g, but its difference is %.9g", (long long)v.flat,
                got, wanted);
    }
}
