/* Paints a scene with cairo: the one drawing of the window and of every exported picture. */
#pragma once

#include "render/burin-marks.h"
#include "render/burin-scene.h"
#include "render/burin-theme.h"

G_BEGIN_DECLS

/* Paints @area of the scene with its corner at @cr's origin, @zoom units to the scene's one. Detail
 * that would be too small at that zoom is left out, unless @all_detail. @marks may be NULL. */
void burin_scene_draw(const BurinScene *scene, cairo_t *cr, const BurinRect *area, double zoom,
                      gboolean all_detail, const BurinTheme *theme, const BurinMarks *marks);

void burin_add_rounded_rect(cairo_t *cr, const BurinRect *rect, double radius);

G_END_DECLS
