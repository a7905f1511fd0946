/* The canvas's state, and what the files that make up the canvas call in each other. */
#pragma once

#include "app/canvas/burin-canvas.h"
#include "render/burin-badges.h"
#include "render/burin-scene-colours.h"

#define BURIN_CANVAS_TOLERANCE 5 /* pixels around a wire that still hit it */
#define BURIN_PORT_REACH 8

typedef struct {
  GdkTexture *texture;
  BurinRect area;
  double zoom;
} BurinPainting;

typedef enum {
  BURIN_DRAG_NONE,
  BURIN_DRAG_PAN,
  BURIN_DRAG_BOX,
  BURIN_DRAG_WIRE, /* from a port, towards one of the other kind */
  BURIN_DRAG_NODE, /* any box to another place, or a node onto an edge */
} BurinDrag;

/* What stays where it is on screen when the next scene comes. */
typedef enum {
  BURIN_HOLD_ENTRY,  /* where the flow enters the anchor */
  BURIN_HOLD_CORNER, /* of the anchor, so that a fold's stepper stays under the pointer */
  BURIN_HOLD_ORIGIN, /* all that has not been moved */
} BurinHold;

/* Where a wire can start or end. */
typedef struct {
  int item; /* -1 for none */
  int slot;
  gboolean is_input;
} BurinCanvasPort;

struct _BurinCanvas {
  GtkWidget parent_instance;

  BurinDocument *document;
  BurinView *view;
  BurinScene *scene;
  GCancellable *laying_out; /* NULL when idle */
  int anchor;               /* the item to hold still in the next scene, or -1 */
  BurinHold holds;
  gboolean starts_over; /* the next scene shows something else */
  int cursor;           /* the item that was last picked, or -1 */
  gboolean placed;      /* the view has been put on the current scene */
  guint wanted;         /* the id to bring into sight in the next scene */
  gboolean wants_selection;

  /* The widget's corner is at (x, y) in the scene scaled by zoom. */
  double x;
  double y;
  double zoom;
  int width;
  int height;
  GtkAdjustment *adjustments[2];
  gboolean adjusting;

  BurinPainting painting;
  GdkTexture *legend; /* of the painting's scene and marks, or NULL */
  gboolean painting_runs;
  gboolean painting_stale;
  gboolean frame_due;
  BurinPoint drift; /* how far scenes have moved under the painting in progress */
  guint paint_source;
  guint stand_in_source;
  guint n_waiting; /* calls that wait for it to settle */

  double pointer_x;
  double pointer_y;
  BurinHit hover;
  BurinDrag drag;
  gboolean drag_moved;
  graphene_point_t drag_start;
  graphene_point_t drag_last;
  double pinch_zoom;

  /* Editing */
  gboolean read_only;
  BurinCanvasPort hover_port;
  BurinCanvasPort drag_port;
  BurinCanvasPort drop_port;
  BurinHit drop_hit;
  BurinMarks *dependents; /* what the dragged wire would close a cycle with */
  GHashTable *misfits;    /* the ports that it has been tried on -> why not, or NULL */
  gboolean is_on_port;    /* the pointer is right on the drop port */
  GArray *moving;         /* the items that are dragged */
  BurinPoint grabbed_at;
  gboolean may_insert; /* dropping them on an edge is an edit */
};

void burin_canvas_init_input(BurinCanvas *self);
void burin_canvas_init_keys(BurinCanvas *self);
void burin_canvas_clear_hover(BurinCanvas *self);
BurinHit burin_canvas_hit(BurinCanvas *self, double x, double y);
void burin_canvas_select_item(BurinCanvas *self, int item);
GArray *burin_canvas_dup_selected_ids(BurinCanvas *self);
void burin_canvas_move_to(BurinCanvas *self, double x, double y, double zoom);
gboolean burin_canvas_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                    GtkTooltip *tooltip);
/* Each adds lines to @text. */
void burin_canvas_describe_object(BurinCanvas *self, GString *text, guint id);
void burin_canvas_describe_item(BurinCanvas *self, const BurinItem *item, GString *text);

/* Once it has its document. */
void burin_canvas_init_accessible(BurinCanvas *self);
void burin_canvas_allocate_stand_ins(BurinCanvas *self);
void burin_canvas_dispose_accessible(BurinCanvas *self);

/* Paints again soon if @stale, or if the view has left what is painted. */
void burin_canvas_request_painting(BurinCanvas *self, gboolean stale);
gboolean burin_canvas_painting_is_current(BurinCanvas *self);
void burin_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot);
/* Any thread may call it. NULL for an empty legend. */
GdkTexture *burin_canvas_paint_legend(const BurinLegend *legend, int canvas_width,
                                      int canvas_height, int scale);
void burin_canvas_snapshot_legend(BurinCanvas *self, GtkSnapshot *snapshot);
GdkRGBA burin_colour_to_rgba(BurinColour colour, float alpha);

/* Gives up the old scene for the new, keeping the user's place. */
void burin_canvas_take_scene(BurinCanvas *self, BurinScene *scene);
/* Shows the nodes of the badge's pair, and selects the first. */
void burin_canvas_unfold_badge(BurinCanvas *self, const BurinBadge *badge);
/* Returns whether the item is a node of a pair, which then becomes a badge again. */
gboolean burin_canvas_fold_pair(BurinCanvas *self, int item);
void burin_canvas_place_view(BurinCanvas *self);
/* Scrolls to what is wanted, if the scene that has it is on show. */
void burin_canvas_show_wanted(BurinCanvas *self);
void burin_canvas_reveal_selection(BurinCanvas *self);

/* @index is the item of a fold. */
void burin_canvas_show_layer(BurinCanvas *self, int index, int layer);
void burin_canvas_select_values(BurinCanvas *self, const GPtrArray *values);
void burin_canvas_edit_note(BurinCanvas *self, guint serial);

gboolean burin_item_can_move(const BurinItem *item);
/* The selected boxes if @grabbed is one of them, and else that one alone. */
GArray *burin_canvas_dup_items_to_move(BurinCanvas *self, int grabbed);
/* By so many units of the scene. */
void burin_canvas_move_items(BurinCanvas *self, const GArray *items, double dx, double dy);
void burin_canvas_snapshot_move(BurinCanvas *self, GtkSnapshot *snapshot);

gboolean burin_canvas_shows_ports(BurinCanvas *self);
int burin_canvas_count_ports(BurinCanvas *self, int index, gboolean inputs);
/* Of the scene's model; NULL for an empty slot. */
BurinValue *burin_canvas_get_port_value(BurinCanvas *self, BurinCanvasPort port);
char *burin_canvas_dup_port_name(BurinCanvas *self, BurinCanvasPort port);
gboolean burin_canvas_port_holds_weight(BurinCanvas *self, BurinCanvasPort port);
/* Why the dragged wire should not end at @port; NULL if it fits. */
const char *burin_canvas_describe_misfit(BurinCanvas *self, BurinCanvasPort port);
/* The nearest to the pointer among the boxes around it, if it is nearer than @nearest pixels. */
BurinCanvasPort burin_canvas_find_port(BurinCanvas *self, gboolean is_input, float *nearest);
/* Asks the page to connect a value to a slot of a node, or to an output. */
void burin_canvas_connect(BurinCanvas *self, guint value_id, guint sink_id, int slot);
void burin_canvas_offer_inputs(BurinCanvas *self, BurinCanvasPort from, BurinCanvasPort to);

/* The kind of editing drag that starts at the pointer, or NONE. */
BurinDrag burin_canvas_begin_edit_drag(BurinCanvas *self);
/* Returns whether the pointer is on one. */
gboolean burin_canvas_track_ports(BurinCanvas *self);
void burin_canvas_update_edit_drag(BurinCanvas *self);
void burin_canvas_end_edit_drag(BurinCanvas *self, gboolean cancelled);
void burin_canvas_snapshot_editing(BurinCanvas *self, GtkSnapshot *snapshot);
void burin_canvas_append_outline(GtkSnapshot *snapshot, graphene_rect_t rect, float radius,
                                 float width, GdkRGBA colour);
