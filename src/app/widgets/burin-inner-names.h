/* Accessible names for the inner parts of GTK's and libadwaita's widgets, which no template
 * reaches. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* From now on, for every widget that comes on screen. Call it once. */
void burin_name_inner_widgets(void);

G_END_DECLS
