/* Sets the threads of OpenBLAS. It is a file apart, so that the linker leaves it out of the
 * library.
 */
#include "ops/loops/burin-blas-threads.h"

#include <cblas.h>

/* Burin shares products out among its own threads, and those of OpenBLAS would spin against them.
 */
void
burin_blas_use_one_thread(void)
{
  openblas_set_num_threads(1);
}
