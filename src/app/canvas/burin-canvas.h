/* The graph of a document, on screen. Scenes are built and painted on threads; a frame only shows
 * the latest painting, moved and scaled to the current view.
 *
 * Signals: "view-changed" when a layout starts or is cancelled; "scene-changed" when a new
 * scene is on show; "moved" after panning and zooming; "painted" when a
 * frame is fully up to date; "context-menu" (x, y); "wire-dropped" (a value's id) when a wire is
 * let go over nothing; "edit" (a command) for what dragging asks of the model. */
#pragma once

#include "document/burin-document.h"
#include "render/burin-draw.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_CANVAS (burin_canvas_get_type())
G_DECLARE_FINAL_TYPE(BurinCanvas, burin_canvas, BURIN, CANVAS, GtkWidget)

void burin_canvas_set_document(BurinCanvas *self, BurinDocument *document);
BurinDocument *burin_canvas_get_document(BurinCanvas *self);
/* NULL until the first layout is done. */
BurinScene *burin_canvas_get_scene(BurinCanvas *self);
const BurinTheme *burin_canvas_get_theme(BurinCanvas *self);
/* One for the whole application, so that all its documents share the helper and the cache. */
BurinPlacer *burin_canvas_get_placer(void);

/* Change the view, and then update the canvas; it keeps the user's place. */
BurinView *burin_canvas_get_view(BurinCanvas *self);
void burin_canvas_update(BurinCanvas *self);
/* The graph on view, of the live model. */
BurinGraph *burin_canvas_get_graph(BurinCanvas *self);
/* Shows one graph, or one scope of it, by itself. 0 is the main graph. */
void burin_canvas_enter(BurinCanvas *self, guint graph, const char *scope);
void burin_canvas_enter_selection(BurinCanvas *self);
void burin_canvas_leave(BurinCanvas *self);
void burin_canvas_toggle_item(BurinCanvas *self, int item);
/* Shows the next or the previous layer of the fold around the selection, or of the first on view.
 */
void burin_canvas_step_layer(BurinCanvas *self, int step);
/* The item of the selected scope, or of the first selected object; or -1. */
int burin_canvas_get_selected_item(BurinCanvas *self);
/* Opens whatever hides the object and scrolls to it, without selecting it. */
void burin_canvas_show_object(BurinCanvas *self, guint id);

gboolean burin_canvas_is_laying_out(BurinCanvas *self);
void burin_canvas_cancel_layout(BurinCanvas *self);
/* Whether what is painted matches the model, the view and the marks. */
gboolean burin_canvas_is_settled(BurinCanvas *self);
/* Calls @func once, when the canvas has caught up or has had its chance to: side views then never
 * hold up the graph. Returns a source, which the caller removes before @user_data goes away. */
guint burin_canvas_call_when_settled(BurinCanvas *self, GSourceFunc func, gpointer user_data);
/* Whether it is on screen and not settled, or such a call is still due. */
gboolean burin_canvas_is_busy(BurinCanvas *self);

/* Takes the ports away, so that the model cannot be changed by dragging. */
void burin_canvas_set_read_only(BurinCanvas *self);
/* Where a port of an item is in the widget. */
graphene_point_t burin_canvas_locate_port(BurinCanvas *self, int item, int slot, gboolean is_input);

double burin_canvas_get_zoom(BurinCanvas *self);
/* What is at the widget's point @x, @y stays there. */
void burin_canvas_zoom_at(BurinCanvas *self, double zoom, double x, double y);
void burin_canvas_zoom_to(BurinCanvas *self, double zoom);
void burin_canvas_fit(BurinCanvas *self, const BurinRect *area);
void burin_canvas_pan(BurinCanvas *self, double dx, double dy);
void burin_canvas_centre_on(BurinCanvas *self, BurinPoint point);
/* Moves no more than it takes to bring @rect into sight. */
void burin_canvas_scroll_to(BurinCanvas *self, const BurinRect *rect);
BurinRect burin_canvas_get_visible_area(BurinCanvas *self);
/* How far down the legend reaches, in pixels; 0 if none shows. */
int burin_canvas_get_legend_bottom(BurinCanvas *self);
BurinPoint burin_canvas_to_scene(BurinCanvas *self, double x, double y);
graphene_rect_t burin_canvas_from_scene(BurinCanvas *self, const BurinRect *rect);

G_END_DECLS
