/* The row of the Inputs panel that says where one input comes from. */
#include "app/running/burin-inputs-panel-private.h"

#include <glib/gi18n-lib.h>

static void
on_file_chosen(GtkWidget *panel, const char *path, gpointer name)
{
  burin_inputs_panel_set_spec(BURIN_INPUTS_PANEL(panel), name, BURIN_INPUT_FILE, path);
}

static void
on_browse(BurinInputRow *row)
{
  burin_choose_file(GTK_WIDGET(row->panel), _("Load an Input"), BURIN_INPUT_FILES, NULL,
                    on_file_chosen, g_strdup(row->name), g_free);
}

static void
on_kind_changed(BurinInputRow *row)
{
  if (!burin_inputs_panel_is_live(row->panel))
    return;

  BurinInputKind kind = gtk_drop_down_get_selected(row->kind);

  burin_inputs_panel_set_spec(row->panel, row->name, kind, "");
  if (kind == BURIN_INPUT_FILE)
    on_browse(row);
}

/* The entry shows a path in a form that may not be the path itself, so only an edit counts. */
static void
on_text_entered(BurinInputRow *row)
{
  if (!burin_inputs_panel_is_live(row->panel))
    return;

  const char *text = gtk_editable_get_text(row->text);
  g_autofree char *shown = g_utf8_make_valid(
      burin_input_setup_get(burin_inputs_panel_get_setup(row->panel), row->name)->text, -1);
  BurinInputKind kind = gtk_drop_down_get_selected(row->kind);

  if (g_str_equal(text, shown))
    return;
  if (g_path_is_absolute(text) && g_file_test(text, G_FILE_TEST_IS_REGULAR))
    kind = BURIN_INPUT_FILE;
  else if (kind == BURIN_INPUT_AUTOMATIC || (kind == BURIN_INPUT_TYPED && text[0] == '\0'))
    kind = text[0] != '\0' ? BURIN_INPUT_TYPED : BURIN_INPUT_AUTOMATIC;
  burin_inputs_panel_set_spec(row->panel, row->name, kind, text);
}

void
burin_input_row_free(gpointer row)
{
  g_free(((BurinInputRow *)row)->name);
  g_free(row);
}

static GtkWidget *
new_caption(const char *text, const char *css_class)
{
  GtkWidget *label = burin_label_new(text, css_class);

  g_object_set(label, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "tooltip-text",
               gtk_label_get_text(GTK_LABEL(label)), NULL);
  return label;
}

static GtkWidget *
new_line(gpointer first, gpointer second)
{
  GtkBox *line = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));

  gtk_box_append(line, first);
  gtk_box_append(line, second);
  return GTK_WIDGET(line);
}

void
burin_name_input_control(gpointer widget, const char *prefix, const char *name, const char *role)
{
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_autofree char *full = g_strconcat(prefix, valid, NULL);

  gtk_widget_set_name(widget, full);

  g_autofree char *spoken = g_strconcat(valid, ": ", role, NULL);

  burin_set_accessible_name(widget, spoken);
}

void
burin_inputs_panel_add_row(BurinInputsPanel *self, const BurinInput *input, guint index)
{
  const char *const kinds[] = {_("Automatic"), _("Random"), _("Constant"), _("Range"),
                               _("Typed in"),  _("File"),   NULL};
  BurinInputRow *row = g_new(BurinInputRow, 1);

  *row = (BurinInputRow){
      .panel = self,
      .index = index,
      .name = g_strdup(input->name),
      .box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 4),
      .kind = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(kinds)),
      .text = g_object_new(GTK_TYPE_ENTRY, "width-chars", 4, "hexpand", TRUE, NULL),
      .status = GTK_LABEL(burin_label_new("", NULL)),
  };

  g_autofree char *type = burin_type_to_string(input->type);
  GtkWidget *browse = gtk_button_new_with_label(_("File…"));
  GtkWidget *controls = new_line(row->kind, row->text);

  gtk_box_append(GTK_BOX(controls), browse);
  gtk_box_append(GTK_BOX(row->box),
                 new_line(new_caption(input->name, "heading"), new_caption(type, "dim-label")));
  gtk_box_append(GTK_BOX(row->box), controls);
  gtk_box_append(GTK_BOX(row->box), GTK_WIDGET(row->status));
  gtk_widget_add_css_class(row->box, "input");
  gtk_list_box_append(self->list, g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", row->box,
                                               "activatable", FALSE, "focusable", FALSE, NULL));
  gtk_widget_set_tooltip_text(browse, _("A picture, a sound, an array or a table"));
  burin_name_input_control(row->kind, "input-kind-", input->name, _("Source"));
  burin_name_input_control(row->text, "input-text-", input->name, _("Value"));
  burin_name_input_control(browse, "input-file-", input->name, _("Load from a File…"));

  gtk_widget_set_name(GTK_WIDGET(row->status), "input-status");

  GtkEventController *focus = gtk_event_controller_focus_new();

  gtk_widget_add_controller(GTK_WIDGET(row->text), focus);
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_text_entered), row);
  g_signal_connect_swapped(row->text, "activate", G_CALLBACK(on_text_entered), row);
  g_signal_connect_swapped(row->kind, "notify::selected", G_CALLBACK(on_kind_changed), row);
  g_signal_connect_swapped(browse, "clicked", G_CALLBACK(on_browse), row);
  g_ptr_array_add(self->rows, row);
}

void
burin_input_row_update(BurinInputRow *row, const BurinInput *input)
{
  static const char *const hints[] = {N_("or a value"),  N_("low, high"),        N_("0"),
                                      N_("start, step"), N_("[[1, 2], [3, 4]]"), N_("path")};
  const BurinInputSpec *spec =
      burin_input_setup_get(burin_inputs_panel_get_setup(row->panel), row->name);
  g_autofree char *text = g_utf8_make_valid(spec->text, -1);

  gtk_drop_down_set_selected(row->kind, spec->kind);
  g_object_set(row->text, "placeholder-text", _(hints[spec->kind]), NULL);

  gboolean is_being_typed =
      spec->kind != BURIN_INPUT_FILE &&
      gtk_widget_get_state_flags(GTK_WIDGET(row->text)) & GTK_STATE_FLAG_FOCUS_WITHIN;

  if (!is_being_typed && !g_str_equal(text, gtk_editable_get_text(row->text))) {
    gtk_editable_set_text(row->text, text);
    /* Of a path that does not fit, the file's name says most. */
    gtk_editable_set_position(row->text, spec->kind == BURIN_INPUT_FILE ? -1 : 0);
  }

  g_autoptr(GString) status = g_string_new(input->error ? input->error->message : input->source);

  if (input->datum != NULL) {
    g_autoptr(BurinType) type = burin_datum_dup_type(input->datum);
    burin_type_append(type, g_string_append(status, ": "));
  }
  burin_label_set_plain(row->status, status->str);
  gtk_widget_set_css_classes(GTK_WIDGET(row->status),
                             (const char *[]){input->error ? "error" : "dim-label", NULL});
}
