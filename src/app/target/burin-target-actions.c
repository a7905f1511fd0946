/* The actions that hold a model against a device's list of operators. */
#include "app/target/burin-target-actions.h"

#include "app/editing/burin-editor-private.h"
#include "app/editing/burin-passes-dialog.h"
#include "app/widgets/burin-file-chooser.h"
#include "document/burin-document-device.h"

#include <glib/gi18n-lib.h>

#define MAX_TOASTED_DOUBTS 3

static const BurinActionInfo infos[] = {
    {"edit.check-target", N_("Check Against a Device…"),
     .about = N_("Mark the nodes whose operators a target’s list lacks")},
    {"edit.lower", N_("Lower for the Device…"),
     .about = N_("Rewrite the operators that a target’s list lacks")},
    {"edit.forget-target", N_("Forget the Device")},
};

typedef struct {
  BurinEditor *editor;
  char *path;
  BurinModel *snapshot;
  BurinTarget *target;
  char *unlisted; /* "19 HardSwish, 9 HardSigmoid" */
} TargetReading;

static void
update_actions(BurinEditor *self)
{
  burin_action_set_enabled(self->edit, "forget-target",
                           burin_document_get_device(self->document) != NULL);
}

static void
free_reading(gpointer data)
{
  TargetReading *reading = data;

  g_object_unref(reading->editor);
  g_object_unref(reading->snapshot);
  g_clear_pointer(&reading->target, burin_target_unref);
  g_free(reading->path);
  g_free(reading->unlisted);
  g_free(reading);
}

static gboolean
read_target(BurinJob *job, gpointer data, GError **error)
{
  TargetReading *reading = data;

  reading->target = burin_target_load(reading->path, error);
  if (reading->target == NULL)
    return FALSE;

  g_autoptr(BurinTally) unlisted = burin_target_count_unlisted(reading->target, reading->snapshot);

  reading->unlisted = burin_tally_to_string(unlisted);
  return TRUE;
}

static void
tell_of_target(BurinDocument *document, const TargetReading *reading)
{
  const char *name = burin_target_get_name(reading->target);
  const GPtrArray *doubts = burin_target_get_doubts(reading->target);
  g_autoptr(GString) text = g_string_new(NULL);

  if (reading->unlisted[0] == '\0')
    g_string_printf(text, _("%s lists all of this model’s operators."), name);
  else
    g_string_printf(text, _("Not listed in %s: %s."), name, reading->unlisted);
  for (guint i = 0; i < MIN(doubts->len, MAX_TOASTED_DOUBTS); i++)
    g_string_append_printf(text, "\n%s", (const char *)doubts->pdata[i]);
  burin_document_toast(document, "%s", text->str);
}

static void
show_problems(GtkWidget *page)
{
  /* The action would close the panel if that had the focus. */
  gtk_root_set_focus(gtk_widget_get_root(page), NULL);
  gtk_widget_activate_action(page, "page.panel", "s", "problems");
}

static void
on_target_read(BurinDocument *document, gpointer data, const GError *error)
{
  TargetReading *reading = data;

  if (error != NULL) {
    burin_document_refuse(document, error);
    return;
  }

  burin_document_set_device(document, reading->target);
  update_actions(reading->editor);
  tell_of_target(document, reading);
  if (reading->unlisted[0] != '\0' && burin_editor_has_window(reading->editor))
    show_problems(reading->editor->widget);
}

static void
on_target_chosen(GtkWidget *widget, const char *path, gpointer editor)
{
  BurinEditor *self = editor;
  TargetReading *reading = g_new0(TargetReading, 1);

  reading->editor = g_object_ref(self);
  reading->path = g_strdup(path);
  reading->snapshot = burin_model_snapshot(burin_document_get_model(self->document));
  burin_document_run_job(self->document, _("Checking against the device"), read_target,
                         on_target_read, reading, free_reading);
}

static void
on_check_target(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_choose_file(self->widget, _("Choose the Device’s List of Operators"), NULL, NULL,
                    on_target_chosen, g_object_ref(self), g_object_unref);
}

static void
on_lower(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_passes_dialog_show(self->document, self->widget, "lower");
}

static void
on_forget_target(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_document_set_device(self->document, NULL);
  update_actions(self);
}

void
burin_editor_add_target_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"check-target", on_check_target},
      {"lower", on_lower},
      {"forget-target", on_forget_target},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
  update_actions(self);
}
