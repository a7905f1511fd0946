#include "app/inspector/burin-form.h"

#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define LABEL_WIDTH 100
#define MAX_REFERENCE_CHARS 200

typedef struct {
  BurinPage *page;
  char *text, *script, *empty_script;
  BurinScriptFunc run;
  GtkWidget *refusal;
} Field;

void
burin_form_add_title(BurinForm *self, const char *title, const char *note)
{
  GtkWidget *label = burin_label_new(title, "title-4");

  burin_form_add_section(self, NULL, NULL);
  gtk_widget_set_name(label, "inspector-title");
  burin_form_add(self, NULL, label, NULL);
  if (note != NULL)
    burin_form_add(self, NULL, burin_label_new(note, "dim-label"), NULL);
}

void
burin_form_add_section(BurinForm *self, const char *title, GtkWidget *button)
{
  self->section = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
  gtk_box_append(self->box, GTK_WIDGET(self->section));
  if (title != NULL)
    burin_form_add(self, NULL, burin_label_new(title, "heading"), button);
}

void
burin_form_add(BurinForm *self, const char *label, GtkWidget *widget, GtkWidget *button)
{
  GtkBox *row = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4));

  if (label != NULL) {
    GtkWidget *caption = burin_label_new(label, "dim-label");
    GtkWidget *control = GTK_IS_BOX(widget) ? gtk_widget_get_first_child(widget) : widget;

    g_object_set(caption, "max-width-chars", 1, "width-request", LABEL_WIDTH, "valign",
                 GTK_ALIGN_START, "margin-top", GTK_IS_LABEL(widget) ? 0 : 5, NULL);
    gtk_box_append(row, caption);
    if (label[0] != '\0' && GTK_IS_ENTRY(control))
      burin_set_accessible_name(control, gtk_label_get_text(GTK_LABEL(caption)));
  }
  gtk_widget_set_hexpand(widget, TRUE);
  gtk_box_append(row, widget);
  if (button != NULL) {
    gtk_widget_set_valign(button, GTK_ALIGN_START);
    gtk_box_append(row, button);
  }
  gtk_box_append(self->section, GTK_WIDGET(row));
  self->labelled = label != NULL;
}

void
burin_form_add_text(BurinForm *self, const char *label, const char *text)
{
  GtkWidget *widget = burin_label_new(text, NULL);

  g_object_set(widget, "selectable", TRUE, "focusable", FALSE, "valign", GTK_ALIGN_START, NULL);
  burin_form_add(self, label, widget, NULL);
}

void
burin_form_add_note(BurinForm *self, const char *text)
{
  GtkWidget *note = burin_label_new(text, "dim-label");

  gtk_widget_add_css_class(note, "caption");
  gtk_widget_set_margin_start(note, 4);
  burin_form_add(self, self->labelled ? "" : NULL, note, NULL);
}

gboolean
burin_form_has_room(BurinForm *self, guint index, guint count)
{
  if (index == BURIN_MAX_FORM_ROWS && index < count) {
    g_autofree char *text =
        g_strdup_printf(ngettext("and %u more", "and %u more", count - index), count - index);
    burin_form_add(self, NULL, burin_label_new(text, "dim-label"), NULL);
  }
  return index < MIN(count, BURIN_MAX_FORM_ROWS);
}

static void
free_field(gpointer data)
{
  Field *field = data;

  g_free(field->text);
  g_free(field->script);
  g_free(field->empty_script);
  g_free(field);
}

static Field *
get_field(gpointer entry)
{
  return g_object_get_data(entry, "field");
}

gboolean
burin_field_is_dirty(GtkWidget *entry)
{
  return get_field(entry) != NULL &&
         !g_str_equal(get_field(entry)->text, gtk_editable_get_text(GTK_EDITABLE(entry)));
}

void
burin_field_retire(GtkWidget *entry)
{
  if (get_field(entry) != NULL)
    get_field(entry)->run = NULL;
}

static void
show_refusal(GtkWidget *entry, const GError *error)
{
  Field *field = get_field(entry);

  if (field->refusal != NULL)
    gtk_widget_unparent(g_steal_pointer(&field->refusal));
  (error != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(entry, "error");
  if (error == NULL)
    return;
  field->refusal = burin_label_new(error->message, "error");
  gtk_widget_add_css_class(field->refusal, "caption");
  gtk_widget_set_name(field->refusal, "refusal");
  gtk_box_append(GTK_BOX(gtk_widget_get_parent(entry)), field->refusal);
}

static void
commit_field(GtkWidget *entry)
{
  Field *field = get_field(entry);
  const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));
  g_autoptr(GError) error = NULL;

  if (field->run == NULL || !gtk_widget_get_mapped(entry))
    return;
  if (burin_field_is_dirty(entry)) {
    g_autofree char *script = text[0] == '\0' && field->empty_script != NULL
                                  ? g_strdup(field->empty_script)
                                  : burin_script_fill(field->script, &text);
    g_autofree char *before = g_steal_pointer(&field->text);

    /* Running it may open a dialog, and so bring us here again. */
    field->text = g_strdup(text);
    if (!field->run(field->page, script, &error)) {
      g_free(field->text);
      field->text = g_steal_pointer(&before);
    }
  }
  show_refusal(entry, error);
}

static void
on_field_left(GtkWidget *entry)
{
  GtkRoot *root = gtk_widget_get_root(entry);

  /* Going to another program, perhaps to copy a name, is no reason to apply half a text. */
  if (root != NULL && gtk_window_is_active(GTK_WINDOW(root)))
    commit_field(entry);
}

static gboolean
on_field_key(GtkWidget *entry, guint key, guint code, GdkModifierType state)
{
  /* With nothing typed there is nothing for the entry to undo, so these keys go to the model. */
  if ((state & GDK_CONTROL_MASK) && !burin_field_is_dirty(entry) &&
      (key == GDK_KEY_z || key == GDK_KEY_Z || key == GDK_KEY_y))
    return gtk_widget_activate_action(
        entry, key == GDK_KEY_y || (state & GDK_SHIFT_MASK) ? "page.redo" : "page.undo", NULL);
  if (key != GDK_KEY_Escape || !burin_field_is_dirty(entry))
    return GDK_EVENT_PROPAGATE;
  gtk_editable_set_text(GTK_EDITABLE(entry), get_field(entry)->text);
  show_refusal(entry, NULL);
  return GDK_EVENT_STOP;
}

GtkWidget *
burin_form_field_new(BurinForm *self, const char *name, const char *text, char *script)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
  GtkEventController *focus = gtk_event_controller_focus_new(),
                     *keys = gtk_event_controller_key_new();
  Field *field = g_new(Field, 1);

  *field = (Field){self->page, g_utf8_make_valid(text, -1), script, NULL, burin_script_run};

  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "name", name, "text", field->text, "width-chars",
                                  4, "max-width-chars", 4, NULL);

  g_object_set_data_full(G_OBJECT(entry), "field", field, free_field);
  g_signal_connect(entry, "activate", G_CALLBACK(commit_field), NULL);
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_field_left), entry);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_field_key), entry);
  gtk_widget_add_controller(entry, focus);
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller(entry, keys);
  gtk_box_append(GTK_BOX(box), entry);
  return box;
}

void
burin_field_set_empty(GtkWidget *field, const char *placeholder, char *script)
{
  GtkWidget *entry = gtk_widget_get_first_child(field);

  gtk_entry_set_placeholder_text(GTK_ENTRY(entry), placeholder);
  if (get_field(entry)->text[0] == '\0')
    gtk_widget_add_css_class(entry, "unset");
  get_field(entry)->empty_script = script;
}

void
burin_field_set_runner(GtkWidget *field, BurinScriptFunc run)
{
  get_field(gtk_widget_get_first_child(field))->run = run;
}

static void
on_menu_clicked(GtkWidget *button, GMenuModel *menu)
{
  g_autofree char *action = NULL;

  if (g_object_get_data(G_OBJECT(button), "direct") != NULL &&
      g_menu_model_get_item_attribute(menu, 0, G_MENU_ATTRIBUTE_ACTION, "s", &action)) {
    g_autoptr(GVariant) target =
        g_menu_model_get_item_attribute_value(menu, 0, G_MENU_ATTRIBUTE_TARGET, NULL);

    gtk_widget_activate_action_variant(button, action, target);
    return;
  }
  burin_pop_up(gtk_popover_menu_new_from_model(menu), button, gtk_widget_get_width(button) / 2.0,
               gtk_widget_get_height(button));
}

static void
give_menu(GtkWidget *button, const char *name, GMenu *menu)
{
  gtk_widget_set_name(button, name);
  gtk_widget_set_focus_on_click(button, FALSE);
  g_object_set_data_full(G_OBJECT(button), "menu", menu, g_object_unref);
  g_signal_connect(button, "clicked", G_CALLBACK(on_menu_clicked), menu);
}

GtkWidget *
burin_menu_button_new(const char *name, const char *icon, GMenu *menu)
{
  g_autofree char *label = NULL;

  if (icon != NULL && g_menu_model_get_n_items(G_MENU_MODEL(menu)) == 1)
    g_menu_model_get_item_attribute(G_MENU_MODEL(menu), 0, G_MENU_ATTRIBUTE_LABEL, "s", &label);

  GtkWidget *button = burin_icon_button_new(icon != NULL ? icon : "view-more-symbolic",
                                            label != NULL ? label : _("More Actions"), NULL);

  g_object_set_data(G_OBJECT(button), "direct", GINT_TO_POINTER(label != NULL));
  give_menu(button, name, menu);
  return button;
}

/* A GtkDropDown builds its whole list at once, which would slow down every selection. */
GtkWidget *
burin_form_choice_new(BurinForm *self, const char *name, const char *const *choices,
                      const char *current, char *script)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  g_autofree char *shown = burin_text_for_display(current, MAX_REFERENCE_CHARS);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", box, NULL);
  GMenu *menu = g_menu_new();

  gtk_box_append(GTK_BOX(box),
                 g_object_new(GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "hexpand", TRUE,
                              "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append(GTK_BOX(box), gtk_image_new_from_icon_name("pan-down-symbolic"));
  for (; *choices != NULL; choices++) {
    g_autoptr(GString) label = g_string_new(*choices);

    g_string_replace(label, "_", "__", 0);
    burin_menu_add_script(menu, label->str, burin_script_fill(script, choices));
  }
  give_menu(button, name, menu);
  g_free(script);
  return button;
}

GtkWidget *
burin_form_dtype_new(BurinForm *self, const char *name, BurinDType current, char *script)
{
  static const BurinDType usual[] = {BURIN_DTYPE_FLOAT32, BURIN_DTYPE_FLOAT16, BURIN_DTYPE_BFLOAT16,
                                     BURIN_DTYPE_FLOAT64, BURIN_DTYPE_INT64,   BURIN_DTYPE_INT32};
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(BURIN_N_DTYPES, NULL, TRUE);

  for (guint i = 0; i < G_N_ELEMENTS(usual); i++)
    g_ptr_array_add(names, (char *)burin_dtype_name(usual[i]));
  for (BurinDType dtype = 1; dtype < BURIN_N_DTYPES; dtype++)
    if (!g_ptr_array_find(names, burin_dtype_name(dtype), NULL))
      g_ptr_array_add(names, (char *)burin_dtype_name(dtype));
  return burin_form_choice_new(self, name, (const char *const *)names->pdata,
                               burin_dtype_name(current), script);
}

GtkWidget *
burin_script_button_new(const char *name, const char *icon, const char *label, char *script)
{
  GtkWidget *button =
      icon != NULL ? burin_icon_button_new(icon, label, NULL) : gtk_button_new_with_label(label);

  gtk_widget_set_name(button, name);
  gtk_actionable_set_action_target_value(GTK_ACTIONABLE(button), g_variant_new_take_string(script));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "edit.run");
  return button;
}

GtkWidget *
burin_reference_new(gpointer object, const char *text)
{
  g_autofree char *shown = burin_text_for_display(text, MAX_REFERENCE_CHARS);
  g_autofree char *name = g_strconcat("go-", shown, NULL);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", shown, "has-frame", FALSE, "name",
                                   name, "tooltip-text", shown, NULL);

  g_object_set(gtk_button_get_child(GTK_BUTTON(button)), "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
               "xalign", 0.0, NULL);
  gtk_widget_add_css_class(button, "reference");
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", burin_object_get_id(object));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "page.reveal");
  return button;
}
