/* Lets other views wait for the canvas, so that the graph is the first to catch up. */
#include "app/canvas/burin-canvas-private.h"

#define PATIENCE_US (300 * G_TIME_SPAN_MILLISECOND)
#define PATIENCE_US_PER_OBJECT 3
#define TICK_MS 10

typedef struct {
  BurinCanvas *canvas; /* weak */
  gint64 deadline;
  GSourceFunc func;
  gpointer data;
} WaitingCall;

static gboolean
is_catching_up(BurinCanvas *self)
{
  return gtk_widget_get_mapped(GTK_WIDGET(self)) && !burin_canvas_is_settled(self);
}

static gboolean
on_tick(gpointer data)
{
  static gint64 last_turn;
  WaitingCall *call = data;
  gint64 turn = g_source_get_time(g_main_current_source());

  /* One view in each turn of the main loop, so that their times do not add up. */
  if (turn == last_turn)
    return G_SOURCE_CONTINUE;
  if (call->canvas != NULL && is_catching_up(call->canvas) &&
      g_get_monotonic_time() < call->deadline)
    return G_SOURCE_CONTINUE;
  last_turn = turn;
  call->func(call->data);
  return G_SOURCE_REMOVE;
}

static void
free_call(gpointer data)
{
  WaitingCall *call = data;

  if (call->canvas != NULL)
    call->canvas->n_waiting--;
  g_clear_weak_pointer(&call->canvas);
  g_free(call);
}

/* The other views take as much longer over a large model as the canvas does, and would hold it up.
 */
static gint64
get_patience(BurinCanvas *self)
{
  gint64 n_objects =
      self->document != NULL ? burin_model_get_n_ids(burin_document_get_model(self->document)) : 0;

  return PATIENCE_US + PATIENCE_US_PER_OBJECT * n_objects;
}

guint
burin_canvas_call_when_settled(BurinCanvas *self, GSourceFunc func, gpointer user_data)
{
  WaitingCall *call = g_new(WaitingCall, 1);

  *call = (WaitingCall){
      .deadline = g_get_monotonic_time() + get_patience(self), .func = func, .data = user_data};
  g_set_weak_pointer(&call->canvas, self);
  self->n_waiting++;
  return g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, TICK_MS, on_tick, call, free_call);
}

gboolean
burin_canvas_is_busy(BurinCanvas *self)
{
  return self->n_waiting > 0 || is_catching_up(self) ||
         burin_document_awaits_scopes(self->document);
}
