/* Shows the step controls for as long as there is a run, and puts its state into words. */
#include "app/running/burin-run-bar.h"

#include "base/burin-text.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>
#include <math.h>

struct _BurinRunBar {
  BurinPanel parent_instance;

  GtkWidget *controls;
  GtkWidget *start;
  GtkWidget *pause;
  GtkWidget *next_token;
  GtkImage *icon;
  GtkLabel *status;
  GtkLabel *progress;
};

G_DEFINE_FINAL_TYPE(BurinRunBar, burin_run_bar, BURIN_TYPE_PANEL)

static char *
describe_state(const BurinSessionView *view, gboolean is_busy)
{
  gboolean is_running = view->state == BURIN_SESSION_RUNNING;

  if (is_running || (is_busy && view->state == BURIN_SESSION_STOPPED))
    return view->runtime != NULL ? g_strdup_printf(_("Running in %s…"), view->runtime)
                                 : g_strdup(_("Running…"));
  if (view->message != NULL)
    return g_strdup(view->message);
  if (view->state == BURIN_SESSION_FINISHED && view->tokens != NULL && view->tokens->len > 0) {
    g_autofree char *word =
        burin_printable(g_array_index(view->tokens, BurinToken, view->tokens->len - 1).word);
    return g_strdup_printf(view->has_ended ? _("The text ends with “%s”") : _("It has chosen “%s”"),
                           word);
  }
  if (view->state == BURIN_SESSION_FINISHED)
    return view->runtime != NULL ? g_strdup_printf(_("Finished in %s"), view->runtime)
                                 : g_strdup(_("Finished"));
  if (view->current_id == 0)
    return g_strdup("");

  BurinNode *node = burin_model_lookup(view->model, view->current_id);
  GString *text = g_string_new(NULL);

  g_string_printf(text, _("Paused before “%s” (%s)"), burin_node_get_label(node),
                  burin_node_get_op_type(node));
  for (guint i = 0; i < view->frames->len; i++) {
    gint64 iteration = g_array_index(view->frames, BurinRunFrame, i).iteration;
    if (iteration >= 0)
      g_string_append_printf(text, _(", iteration %lld"), (long long)iteration);
  }
  return g_string_free(text, FALSE);
}

static char *
describe_progress(BurinDocumentRun *run, const BurinSessionView *view)
{
  gboolean shows_time = g_str_equal(burin_document_run_get_colouring(run), "time");
  double hottest = burin_document_run_get_hottest(run);
  GString *text = g_string_new(NULL);

  if (shows_time && burin_document_run_get_profile(run) == NULL) {
    g_string_append(text, _("No profile to colour by"));
  } else if (shows_time) {
    g_autofree char *time = burin_format_time(hottest);
    g_string_append_printf(text, _("Hottest node: %s"), time);
  } else if (!isnan(hottest)) {
    g_string_append_printf(text, _("Hottest node: %.4g"), hottest);
  }
  if (view->token_number > 0) {
    g_string_append(text, text->len > 0 ? "  ·  " : "");
    g_string_append_printf(text, _("Token %u"), view->token_number);
  }
  if (view->state != BURIN_SESSION_STOPPED) {
    g_string_append(text, text->len > 0 ? "  ·  " : "");
    g_string_append_printf(text, _("%u of %u"), view->n_done, view->n_nodes);
  }
  return g_string_free(text, FALSE);
}

static void
update(BurinRunBar *self, BurinDocumentRun *run)
{
  static const char *const icons[] = {
      [BURIN_SESSION_RUNNING] = "media-playback-start-symbolic",
      [BURIN_SESSION_PAUSED] = "media-playback-pause-symbolic",
      [BURIN_SESSION_FAILED] = "dialog-error-symbolic",
      [BURIN_SESSION_FINISHED] = "object-select-symbolic",
  };
  const BurinSessionView *view = burin_document_run_get_view(run);
  gboolean is_moving = burin_document_run_is_following(run) &&
                       burin_debugger_is_busy(burin_document_run_get_debugger(run));
  g_autofree char *state = describe_state(view, is_moving);
  g_autofree char *status = g_strjoin("  ·  ", state, view->notice, NULL);
  g_autofree char *progress = describe_progress(run, view);

  gtk_widget_set_visible(GTK_WIDGET(self), status[0] != '\0' || progress[0] != '\0');
  gtk_widget_set_visible(self->controls, is_moving || view->state != BURIN_SESSION_STOPPED);
  gtk_widget_set_visible(self->start, view->state != BURIN_SESSION_RUNNING);
  gtk_widget_set_visible(self->pause, view->state == BURIN_SESSION_RUNNING);
  gtk_widget_set_visible(self->next_token,
                         view->tokens != NULL ||
                             (view->model != NULL && burin_model_looks_like_decoder(view->model)));
  gtk_image_set_from_icon_name(self->icon,
                               icons[view->culprit_id != 0 ? BURIN_SESSION_FAILED : view->state]);
  burin_label_set_plain(self->status, g_strdelimit(status, "\n", ' '));
  gtk_widget_set_tooltip_text(
      GTK_WIDGET(self->status),
      view->message != NULL || view->notice != NULL ? gtk_label_get_text(self->status) : NULL);
  gtk_label_set_text(self->progress, progress);
}

static void
burin_run_bar_constructed(GObject *object)
{
  BurinRunBar *self = BURIN_RUN_BAR(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_run_bar_parent_class)->constructed(object);
  BURIN_FOLLOW(burin_document_get_run(document), "changed", update, self);
  update(self, burin_document_get_run(document));
}

static void
burin_run_bar_class_init(BurinRunBarClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_run_bar_constructed;
  BURIN_SET_TEMPLATE(klass, "running/run-bar.ui");
  BURIN_BIND(klass, BurinRunBar, controls);
  BURIN_BIND(klass, BurinRunBar, start);
  BURIN_BIND(klass, BurinRunBar, pause);
  BURIN_BIND(klass, BurinRunBar, next_token);
  BURIN_BIND(klass, BurinRunBar, icon);
  BURIN_BIND(klass, BurinRunBar, status);
  BURIN_BIND(klass, BurinRunBar, progress);
}

static void
burin_run_bar_init(BurinRunBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
