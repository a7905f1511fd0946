/* The colour that each box of a scene has of its own, and the legend of all that is on view. */
#pragma once

#include "render/burin-legend.h"
#include "render/burin-marks.h"
#include "render/burin-scene.h"

G_BEGIN_DECLS

#define BURIN_MAX_SHARES MAX((int)BURIN_N_CATEGORIES, (int)BURIN_N_ARITHMETICS)

/* For a view that is coloured by precision: gives each closed group the shares of the precisions
 * inside it, and as its own the widest of its products. Call it once the scene has its items. */
void burin_scene_sum_up_arithmetic(BurinScene *scene);

/* By its operator, its precision or its kind, as the view has it. Heat is not counted. */
BurinColour burin_scene_get_item_colour(const BurinScene *scene, const BurinItem *item,
                                        const BurinTheme *theme);
/* Of entry @index in the shares of an item. */
BurinColour burin_scene_get_share_colour(const BurinScene *scene, int index,
                                         const BurinTheme *theme);
const char *burin_scene_get_share_label(const BurinScene *scene, int index);

/* For the boxes that meet @area; NULL is the whole scene, which then need not be laid out. @marks
 * may be NULL. */
BurinLegend *burin_scene_dup_legend(const BurinScene *scene, const BurinRect *area,
                                    const BurinTheme *theme, const BurinMarks *marks);

G_END_DECLS
