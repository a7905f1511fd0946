/* The quantise pairs that a scene shows as badges, on the edge or the weight that they pass. */
#pragma once

#include "render/burin-marks.h"
#include "render/burin-scene.h"

G_BEGIN_DECLS

#define BURIN_BADGE_HEIGHT 13

/* Finds the pairs that the scene's view folds, before the scene has any item. */
void burin_scene_find_badges(BurinScene *scene);
/* Once it has all its items, has the nodes of each pair found at the box of its origin. */
void burin_scene_locate_badges(BurinScene *scene);

/* The badge that hides the node or value with this id, or whose result that is; or NULL. */
BurinBadge *burin_scene_get_badge(const BurinScene *scene, guint id);
/* The badge whose result @value is, or NULL. */
BurinBadge *burin_scene_get_badge_on(const BurinScene *scene, BurinValue *value);
/* The same, given its text and its width, as it is about to be shown. */
const BurinBadge *burin_scene_show_badge_on(BurinScene *scene, BurinValue *value);
/* What the edge of @value starts from: itself, unless it comes out of a badge. */
BurinValue *burin_scene_get_origin(const BurinScene *scene, BurinValue *value);

/* Its width and the gap before it; 0 for NULL. */
float burin_badge_get_room(const BurinBadge *self);
BurinRect burin_scene_get_net_badge_rect(const BurinScene *scene, int net);
BurinRect burin_scene_get_row_badge_rect(const BurinScene *scene, int item, int row);
/* The badge at @point, on the row or the net of @hit; or NULL. */
const BurinBadge *burin_scene_hit_badge(const BurinScene *scene, const BurinHit *hit,
                                        BurinPoint point);
/* Those of its nodes together. @marks may be NULL. */
guint burin_badge_get_flags(const BurinBadge *self, const BurinMarks *marks);
float burin_badge_get_heat(const BurinBadge *self, const BurinMarks *marks);
/* A few lines on its type, scale and zero point. */
char *burin_badge_describe(const BurinBadge *self, BurinAnalysis *analysis);

/* The node that comes first, by which the pair is unfolded. */
BurinNode *burin_quantise_pair_get_start(const BurinQuantisePair *pair);
gboolean burin_view_unfolds_pair(const BurinView *view, const BurinQuantisePair *pair);
void burin_view_unfold_pair(BurinView *view, const BurinQuantisePair *pair, gboolean unfolds);
/* Drops the choices that were made for single pairs of @model. */
void burin_view_forget_pairs(BurinView *view, BurinModel *model);

G_END_DECLS
