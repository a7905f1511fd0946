/* How many threads OpenBLAS uses, which is a setting of the whole process. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* For burin_tune_process() alone: the library must leave its host's choice as it is. */
void burin_blas_use_one_thread(void);

G_END_DECLS
