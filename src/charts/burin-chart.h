/* Charts that draw themselves at any size, for the window and for exports alike. */

#pragma once

#include "render/burin-theme.h"

G_BEGIN_DECLS

typedef struct {
  cairo_t *cr;
  const BurinTheme *theme;
  double width, height;
} BurinSheet;

typedef struct _BurinChart BurinChart;
struct _BurinChart {
  void (*draw)(BurinChart *self, const BurinSheet *sheet);
  /* The figures under a point, or NULL. @target becomes a node's id, or an element's index, if
   * there is one there. The sheet gives the size alone. */
  char *(*pick)(BurinChart *self, const BurinSheet *sheet, double x, double y, gint64 *target);
  void (*clear)(BurinChart *self);

  double height; /* that it needs; 0 for one that fills any */
  gboolean zooms;
  double from, to; /* the part of the horizontal axis on show, within 0 to 1 */
  gint64 selected; /* the target to set off, or -1 */
};

void burin_chart_free(BurinChart *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinChart, burin_chart_free)

/* Both take fractions of the width on show. */
void burin_chart_zoom(BurinChart *self, double factor, double at);
void burin_chart_pan(BurinChart *self, double distance);

gboolean burin_chart_check_path(const char *path, GError **error);
/* As PNG or SVG, by the extension. */
gboolean burin_chart_save(BurinChart *self, const char *path, GError **error);

G_END_DECLS
