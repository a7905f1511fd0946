/* Charts that draw themselves at any size, for the window and for exports alike. */

#pragma once

#include "render/burin-theme.h"

G_BEGIN_DECLS

typedef struct {
  cairo_t *cr;
  const BurinTheme *theme;
  double width, height;
} BurinSheet;

/* One bar, point or element of a chart. */
typedef struct {
  char *text;    /* its figures, for the caller to free */
  gint64 target; /* a node's id, an element's index, or -1 */
  double x, y;
  double place; /* in a chart that zooms: along the whole horizontal axis, from 0 to 1 */
} BurinSpot;

typedef struct _BurinChart BurinChart;
struct _BurinChart {
  void (*draw)(BurinChart *self, const BurinSheet *sheet);
  /* The spot under a point, or -1. For these two, the sheet gives the size alone. */
  gint64 (*find_spot)(BurinChart *self, const BurinSheet *sheet, double x, double y);
  BurinSpot (*describe_spot)(BurinChart *self, const BurinSheet *sheet, gint64 index);
  void (*clear)(BurinChart *self);

  const char *title;
  gint64 n_spots;
  gint64 spots_per_row; /* of a picture; else 0 */
  double height;        /* that it needs; 0 for one that fills any */
  gboolean zooms;
  double from, to; /* the part of the horizontal axis on show, within 0 to 1 */
  gint64 selected; /* the target to set off, or -1 */
};

void burin_chart_free(BurinChart *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinChart, burin_chart_free)

/* The figures under a point, or NULL. @target becomes that of the spot there, or -1. */
char *burin_chart_pick(BurinChart *self, const BurinSheet *sheet, double x, double y,
                       gint64 *target);

/* Both take fractions of the width on show. */
void burin_chart_zoom(BurinChart *self, double factor, double at);
void burin_chart_pan(BurinChart *self, double distance);

gboolean burin_chart_check_path(const char *path, GError **error);
/* As PNG or SVG, by the extension. */
gboolean burin_chart_save(BurinChart *self, const char *path, GError **error);

G_END_DECLS
