/* What each kind of chart is built on, and the drawing that they share. */

#pragma once

#include "charts/burin-chart.h"

G_BEGIN_DECLS

#define BURIN_CHART_MARGIN 10.0
#define BURIN_CHART_LINE 20.0

/* @size is that of a structure that starts with a BurinChart. */
gpointer burin_chart_alloc(gsize size, BurinChart methods);

/* Any bytes on one line, centred on @y and shortened to @room. @align is 0 to start at @x, and 1 to
 * end there. */
void burin_sheet_text(const BurinSheet *self, const char *text, double x, double y, double align,
                      double room, BurinColour colour);
void burin_sheet_fill(const BurinSheet *self, double x, double y, double width, double height,
                      BurinColour colour, double alpha);
/* 1, 2 or 5 times a power of ten, such that @range takes about @count of them. */
double burin_round_step(double range, double count);
/* To four digits. */
char *burin_format_figure(double value);

typedef struct {
  char *label, *tip;
  gint64 target;
  double amounts[2];
  char *figures[2];
  BurinColour colours[2];
} BurinBar;

/* One row for each bar. With two titles the second amounts get a panel of their own, or with
 * @paired share the first's scale. */
BurinChart *burin_bar_chart_new(const char *title, const char *second_title, gboolean paired);
/* Takes over the texts. */
void burin_bar_chart_add(BurinChart *self, BurinBar bar);

G_END_DECLS
