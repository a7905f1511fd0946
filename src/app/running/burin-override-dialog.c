/* Takes an override as typed text or from a file, and hands it to the debugger. */
#include "app/running/burin-override-dialog.h"

#include "app/widgets/burin-widgets.h"
#include "document/burin-document-run.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

typedef struct {
  GtkWidget *parent; /* weak */
  BurinDocument *document;
  BurinModel *model; /* by which to tell a reload */
  guint value_id;
  char *name;
  char *path;
  char *image;
  BurinType *type;
  BurinDatum *datum;
  GPtrArray *notices;
} OverrideRequest;

static void
override_clear(gpointer data)
{
  OverrideRequest *self = data;

  g_clear_weak_pointer(&self->parent);
  g_object_unref(self->document);
  g_object_unref(self->model);
  g_free(self->name);
  g_free(self->path);
  g_free(self->image);
  g_clear_pointer(&self->type, burin_type_unref);
  g_clear_pointer(&self->datum, burin_datum_unref);
  g_ptr_array_unref(self->notices);
}

static void
override_unref(gpointer self)
{
  g_rc_box_release_full(self, override_clear);
}

static BurinDebugger *
get_debugger(BurinDocument *document)
{
  return burin_document_run_get_debugger(burin_document_get_run(document));
}

static void
apply(BurinDocument *document, gpointer data, const GError *error)
{
  OverrideRequest *self = data;

  if (self->parent == NULL || burin_document_get_model(document) != self->model ||
      g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (error != NULL)
    burin_show_error(self->parent, _("Cannot Override the Value"), error->message);
  else
    burin_debugger_override(get_debugger(document), self->value_id, self->datum);
  for (guint i = 0; i < self->notices->len; i++)
    burin_document_toast(document, "%s", (char *)self->notices->pdata[i]);
}

static gboolean
read_file(BurinJob *job, gpointer data, GError **error)
{
  OverrideRequest *self = data;

  self->datum =
      burin_datum_from_file(self->path, self->name, self->type, self->image, self->notices, error);
  return self->datum != NULL;
}

static void
on_file_chosen(GtkWidget *parent, const char *path, gpointer data)
{
  OverrideRequest *self = data;

  self->path = g_strdup(path);
  burin_document_run_job(self->document, _("Reading"), read_file, apply, g_rc_box_acquire(self),
                         override_unref);
}

/* One number stands for every element, where the shape is known. */
static BurinDatum *
parse(const char *text, BurinType *type, GError **error)
{
  gint64 dims[BURIN_MAX_RANK];
  double number;

  if (!burin_parse_double(text, &number) || !burin_type_get_fixed(type, dims) ||
      burin_dtype_size(type->dtype) == 0 || type->dtype == BURIN_DTYPE_STRING)
    return burin_datum_from_text(text, type, error);

  g_autoptr(BurinTensor) tensor = burin_tensor_new(type->dtype, type->rank, dims, error);

  if (tensor == NULL || (tensor->count > 0 && !burin_tensor_parse_element(tensor, 0, text, error)))
    return NULL;

  gsize size = burin_dtype_size(tensor->dtype);

  for (gint64 i = 1; i < tensor->count; i++)
    memcpy((char *)tensor->data + i * size, tensor->data, size);
  return BURIN_DATUM(g_steal_pointer(&tensor));
}

static void
on_text_changed(GtkEditable *entry, AdwMessageDialog *dialog)
{
  OverrideRequest *self = g_object_get_data(G_OBJECT(dialog), "override");
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
  g_autoptr(GError) error = NULL;

  g_clear_pointer(&self->datum, burin_datum_unref);
  if (text[0] != '\0')
    self->datum = parse(text, self->type, &error);
  adw_message_dialog_set_response_enabled(dialog, "apply", self->datum != NULL);
  burin_label_set_plain(burin_find_widget(dialog, "override-error"), error ? error->message : "");
}

static void
on_response(AdwMessageDialog *dialog, const char *response, OverrideRequest *self)
{
  if (g_str_equal(response, "apply"))
    apply(self->document, self, NULL);
  if (!g_str_equal(response, "file") || self->parent == NULL)
    return;
  g_clear_pointer(&self->datum, burin_datum_unref);
  burin_choose_file(self->parent, _("Override from a File"),
                    "*.npy;*.npz;*.pb;*.csv;*.json;*.png;*.jpg", NULL, on_file_chosen,
                    g_rc_box_acquire(self), override_unref);
}

static BurinType *
dup_expected_type(BurinDocument *document, BurinValue *value)
{
  BurinRecord *record = burin_session_view_get_latest(
      burin_debugger_get_view(get_debugger(document)), burin_object_get_id(value));
  BurinInputs *inputs = burin_debugger_get_inputs(get_debugger(document));

  if (record != NULL && record->owner_id != 0)
    return burin_type_ref(record->type);
  return burin_type_interpret(
      burin_analysis_get_value_type(burin_document_get_analysis(document), value),
      inputs != NULL && burin_value_get_input(value) == NULL ? inputs->sizes : NULL);
}

void
burin_show_override_dialog(GtkWidget *parent, BurinDocument *document, BurinValue *value)
{
  OverrideRequest *self = g_rc_box_new(OverrideRequest);

  *self = (OverrideRequest){
      .document = g_object_ref(document),
      .model = g_object_ref(burin_document_get_model(document)),
      .value_id = burin_object_get_id(value),
      .name = g_strdup(burin_value_get_name(value)),
      .image = g_strdup(burin_debugger_get_setup(get_debugger(document))->image),
      .type = dup_expected_type(document, value),
      .notices = g_ptr_array_new_with_free_func(g_free),
  };
  g_set_weak_pointer(&self->parent, parent);

  g_autofree char *type = burin_type_to_string(self->type);
  g_autofree char *body = g_strdup_printf(
      _("Runs will use this for “%s”, of type %s. The model does not change."), self->name, type);
  AdwMessageDialog *dialog = burin_dialog_new(parent, _("Override Value"), body, _("_Cancel"));
  GtkWidget *entry =
      g_object_new(GTK_TYPE_ENTRY, "name", "override-text", "activates-default", TRUE,
                   "placeholder-text", _("[[1, 2], [3, 4]], or one number for all"), NULL);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *message = burin_label_new("", "error");

  gtk_widget_set_name(message, "override-error");
  burin_set_accessible_name(entry, _("Value"));
  gtk_box_append(GTK_BOX(box), entry);
  gtk_box_append(GTK_BOX(box), message);
  adw_message_dialog_set_extra_child(dialog, box);
  burin_dialog_add(dialog, "file", _("From _File…"), ADW_RESPONSE_DEFAULT);
  burin_dialog_add(dialog, "apply", _("_Override"), ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_response_enabled(dialog, "apply", FALSE);

  g_object_set_data_full(G_OBJECT(dialog), "override", self, override_unref);
  g_signal_connect_object(entry, "changed", G_CALLBACK(on_text_changed), dialog, 0);
  g_signal_connect(dialog, "response", G_CALLBACK(on_response), self);
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(entry);
}
