/* One row for each input of the model, which edits the debugger's set-up. */
#include "app/running/burin-inputs-panel.h"

#include "app/running/burin-picture-form.h"
#include "app/running/burin-runtime-button.h"
#include "app/widgets/burin-rows.h"
#include "document/burin-document-run.h"
#include "inputs/burin-run-watch.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

/* A decoder has two inputs for each layer, and old models list every weight as an input. */
#define FIRST_ROWS 6
#define MORE_ROWS 12
#define INPUT_FILES "*.npy;*.npz;*.pb;*.csv;*.tsv;*.txt;*.json;*.png;*.jpg;*.jpeg"

struct _BurinInputsPanel {
  BurinPanel parent_instance;

  AdwBin *runtime;
  GtkLabel *notices;
  GtkWidget *empty;
  GtkListBox *list;
  GtkButton *more;
  AdwBin *pictures;
  GtkListBox *sizes;
  AdwActionRow *bundle;
  GtkWidget *unload;
  GtkSpinButton *seed;

  BurinDocumentRun *run; /* NULL while the panel is being built or taken apart */
  GPtrArray *rows;
  GPtrArray *size_spins;
  guint n_wanted;  /* rows, not counting those that need attention */
  char *signature; /* of the inputs that the rows were made for */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(BurinInputsPanel, burin_inputs_panel, BURIN_TYPE_PANEL)

typedef struct {
  BurinInputsPanel *panel;
  guint index;
  char *name;
  GtkWidget *box;
  GtkDropDown *kind;
  GtkEditable *text;
  GtkLabel *status;
} InputRow;

static BurinInputSetup *
get_setup(BurinInputsPanel *self)
{
  return burin_debugger_get_setup(burin_document_run_get_debugger(self->run));
}

static gboolean
is_live(BurinInputsPanel *self)
{
  return self->run != NULL && !self->is_updating;
}

static void
set_spec(BurinInputsPanel *self, const char *name, BurinInputKind kind, const char *text)
{
  const BurinInputSpec *spec = burin_input_setup_get(get_setup(self), name);

  if (spec->kind == kind && g_str_equal(spec->text, text) && kind != BURIN_INPUT_FILE)
    return;
  burin_input_setup_set(get_setup(self), name, kind, text);
  burin_document_run_commit_inputs(self->run);
}

static void
on_file_chosen(GtkWidget *panel, const char *path, gpointer name)
{
  set_spec(BURIN_INPUTS_PANEL(panel), name, BURIN_INPUT_FILE, path);
}

static void
on_browse(InputRow *row)
{
  burin_choose_file(GTK_WIDGET(row->panel), _("Load an Input"), INPUT_FILES, NULL, on_file_chosen,
                    g_strdup(row->name), g_free);
}

static void
on_kind_changed(InputRow *row)
{
  if (!is_live(row->panel))
    return;

  BurinInputKind kind = gtk_drop_down_get_selected(row->kind);

  set_spec(row->panel, row->name, kind, "");
  if (kind == BURIN_INPUT_FILE)
    on_browse(row);
}

/* The entry shows a path in a form that may not be the path itself, so only an edit counts. */
static void
on_text_entered(InputRow *row)
{
  if (!is_live(row->panel))
    return;

  const char *text = gtk_editable_get_text(row->text);
  g_autofree char *shown =
      g_utf8_make_valid(burin_input_setup_get(get_setup(row->panel), row->name)->text, -1);
  BurinInputKind kind = gtk_drop_down_get_selected(row->kind);

  if (g_str_equal(text, shown))
    return;
  if (g_path_is_absolute(text) && g_file_test(text, G_FILE_TEST_IS_REGULAR))
    kind = BURIN_INPUT_FILE;
  else if (kind == BURIN_INPUT_AUTOMATIC || (kind == BURIN_INPUT_TYPED && text[0] == '\0'))
    kind = text[0] != '\0' ? BURIN_INPUT_TYPED : BURIN_INPUT_AUTOMATIC;
  set_spec(row->panel, row->name, kind, text);
}

static void
row_free(gpointer row)
{
  g_free(((InputRow *)row)->name);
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

static void
name_widget(gpointer widget, const char *prefix, const char *name, const char *role)
{
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_autofree char *full = g_strconcat(prefix, valid, NULL);

  gtk_widget_set_name(widget, full);

  g_autofree char *spoken = g_strconcat(valid, ": ", role, NULL);

  burin_set_accessible_name(widget, spoken);
}

static void
add_row(BurinInputsPanel *self, const BurinInput *input, guint index)
{
  const char *const kinds[] = {_("Automatic"), _("Random"), _("Constant"), _("Range"),
                               _("Typed in"),  _("File"),   NULL};
  InputRow *row = g_new(InputRow, 1);

  *row = (InputRow){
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
  gtk_widget_set_tooltip_text(browse, _("A picture, an array or a table"));
  name_widget(row->kind, "input-kind-", input->name, _("Source"));
  name_widget(row->text, "input-text-", input->name, _("Value"));
  name_widget(browse, "input-file-", input->name, _("Load from a File…"));

  gtk_widget_set_name(GTK_WIDGET(row->status), "input-status");

  GtkEventController *focus = gtk_event_controller_focus_new();

  gtk_widget_add_controller(GTK_WIDGET(row->text), focus);
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_text_entered), row);
  g_signal_connect_swapped(row->text, "activate", G_CALLBACK(on_text_entered), row);
  g_signal_connect_swapped(row->kind, "notify::selected", G_CALLBACK(on_kind_changed), row);
  g_signal_connect_swapped(browse, "clicked", G_CALLBACK(on_browse), row);
  g_ptr_array_add(self->rows, row);
}

static void
on_size_changed(BurinInputsPanel *self, GtkSpinButton *spin)
{
  if (!is_live(self))
    return;
  burin_input_setup_set_size(get_setup(self), g_object_get_data(G_OBJECT(spin), "symbol"),
                             (gint64)gtk_spin_button_get_value(spin));
  burin_document_run_commit_inputs(self->run);
}

static void
add_size(BurinInputsPanel *self, const char *symbol)
{
  GtkWidget *spin = gtk_spin_button_new_with_range(0, G_MAXINT, 1);

  gtk_editable_set_width_chars(GTK_EDITABLE(spin), 4);
  g_object_set_data(G_OBJECT(spin), "symbol", (gpointer)symbol);
  gtk_editable_set_max_width_chars(GTK_EDITABLE(spin), 4);
  gtk_list_box_append(self->sizes, burin_row_new(symbol, NULL, spin, NULL));
  name_widget(spin, "input-size-", symbol, _("Size"));
  BURIN_FOLLOW(spin, "value-changed", on_size_changed, self);
  g_ptr_array_add(self->size_spins, spin);
}

static gboolean
needs_attention(BurinInputsPanel *self, const BurinInput *input)
{
  return input->error != NULL ||
         burin_input_setup_get(get_setup(self), input->name)->kind != BURIN_INPUT_AUTOMATIC;
}

static gboolean
has_row(BurinInputsPanel *self, guint index)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (((const InputRow *)self->rows->pdata[i])->index == index)
      return TRUE;
  return FALSE;
}

/* Those for which the model has a default come last. */
static void
add_wanted_rows(BurinInputsPanel *self, const BurinInputs *inputs)
{
  for (int wants_defaults = 0; wants_defaults < 2; wants_defaults++)
    for (guint i = 0; i < inputs->inputs->len; i++) {
      const BurinInput *input = inputs->inputs->pdata[i];
      gboolean is_default = input->datum == NULL && input->error == NULL;
      guint room = self->n_wanted + (needs_attention(self, input) ? MORE_ROWS : 0);

      if (is_default == wants_defaults && self->rows->len < room && !has_row(self, i))
        add_row(self, input, i);
    }

  guint n_left = inputs->inputs->len - self->rows->len;
  g_autofree char *label =
      g_strdup_printf(ngettext("%u More Input", "%u More Inputs", n_left), n_left);

  gtk_button_set_label(self->more, label);
  gtk_widget_set_visible(GTK_WIDGET(self->more), n_left > 0);
  gtk_widget_set_visible(GTK_WIDGET(self->list), self->rows->len > 0);
  gtk_widget_set_visible(self->empty, self->rows->len == 0);
}

static void
start_afresh(BurinInputsPanel *self, const BurinInputs *inputs)
{
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();

  burin_list_box_clear(self->list);
  burin_list_box_clear(self->sizes);
  g_ptr_array_set_size(self->rows, 0);
  g_ptr_array_set_size(self->size_spins, 0);
  for (guint i = 0; i < inputs->inputs->len; i++)
    burin_type_collect_size_names(((const BurinInput *)inputs->inputs->pdata[i])->type, symbols);
  for (guint i = 0; i < symbols->len; i++)
    add_size(self, symbols->pdata[i]);
  gtk_widget_set_visible(GTK_WIDGET(self->sizes), symbols->len > 0);
}

static void
update_pictures(BurinInputsPanel *self, const BurinInputs *inputs)
{
  const BurinInput *first = inputs->inputs->len > 0 ? inputs->inputs->pdata[0] : NULL;
  gboolean may_be_picture = first != NULL && first->type != NULL && first->type->rank == 4;

  if (adw_bin_get_child(self->pictures) != NULL ||
      !(may_be_picture || burin_input_setup_has_pictures(get_setup(self))))
    return;
  adw_bin_set_child(self->pictures,
                    burin_panel_new(BURIN_TYPE_PICTURE_FORM, burin_panel_get_document(self)));
  gtk_widget_set_visible(GTK_WIDGET(self->pictures), TRUE);
}

static void
update_row(BurinInputsPanel *self, InputRow *row, const BurinInput *input)
{
  static const char *const hints[] = {N_("or a value"),  N_("low, high"),        N_("0"),
                                      N_("start, step"), N_("[[1, 2], [3, 4]]"), N_("path")};
  const BurinInputSpec *spec = burin_input_setup_get(get_setup(self), row->name);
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

static void
update_notices(BurinInputsPanel *self, const BurinInputs *inputs)
{
  g_autoptr(GString) text = g_string_new(inputs->error != NULL ? inputs->error->message : "");

  for (guint i = 0; i < inputs->notices->len; i++)
    g_string_append_printf(text, "%s%s", text->len ? "\n" : "", (char *)inputs->notices->pdata[i]);
  burin_label_set_plain(self->notices, text->str);
  gtk_widget_set_visible(GTK_WIDGET(self->notices), text->len > 0);
  gtk_widget_set_css_classes(GTK_WIDGET(self->notices),
                             (const char *[]){inputs->error ? "error" : "warning", NULL});
}

static void
update_sizes(BurinInputsPanel *self, const BurinInputs *inputs)
{
  gboolean is_reading = burin_debugger_is_busy(burin_document_run_get_debugger(self->run));

  for (guint i = 0; i < self->size_spins->len; i++) {
    GtkSpinButton *spin = self->size_spins->pdata[i];
    const char *symbol = g_object_get_data(G_OBJECT(spin), "symbol");
    const gint64 *size = NULL;

    /* While later changes are still being read, the sizes of @inputs are already out of date. */
    if (is_reading)
      size = g_hash_table_lookup(get_setup(self)->sizes, symbol);
    if (size == NULL)
      size = g_hash_table_lookup(inputs->sizes, symbol);
    if (size != NULL)
      gtk_spin_button_set_value(spin, (double)*size);
  }
}

static void
update(BurinInputsPanel *self)
{
  const BurinInputs *inputs =
      self->run ? burin_debugger_get_inputs(burin_document_run_get_debugger(self->run)) : NULL;

  if (inputs == NULL)
    return;
  self->is_updating = TRUE;

  g_autoptr(GString) signature = g_string_new("");

  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    g_string_append_printf(signature, "%s\n", input->name);
    burin_type_append(input->type, signature);
  }
  if (g_strcmp0(signature->str, self->signature) != 0) {
    g_free(self->signature);
    self->signature = g_strdup(signature->str);
    start_afresh(self, inputs);
  }

  add_wanted_rows(self, inputs);
  for (guint i = 0; i < self->rows->len; i++) {
    InputRow *row = self->rows->pdata[i];
    update_row(self, row, inputs->inputs->pdata[row->index]);
  }
  update_sizes(self, inputs);
  update_pictures(self, inputs);

  GPtrArray *bundles = get_setup(self)->bundles;
  g_autofree char *name = bundles->len > 0 ? g_filename_display_basename(bundles->pdata[0]) : NULL;

  gtk_widget_set_visible(self->unload, name != NULL);
  adw_action_row_set_subtitle(self->bundle, name != NULL ? name : "");
  gtk_spin_button_set_value(self->seed, get_setup(self)->seed);
  update_notices(self, inputs);
  self->is_updating = FALSE;
}

static void
on_more_clicked(BurinInputsPanel *self)
{
  guint first_new = self->rows->len;

  self->n_wanted = first_new + MORE_ROWS;
  update(self);
  burin_focus_first(((InputRow *)self->rows->pdata[first_new])->box);
}

static void
on_bundle_chosen(GtkWidget *panel, const char *path, gpointer data)
{
  BurinInputsPanel *self = BURIN_INPUTS_PANEL(panel);
  g_autofree char *name = g_path_get_basename(path);

  g_hash_table_remove_all(get_setup(self)->specs);
  g_ptr_array_set_size(get_setup(self)->bundles, 0);
  g_ptr_array_add(get_setup(self)->bundles, g_pattern_match_simple("input_*.pb", name)
                                                ? g_path_get_dirname(path)
                                                : g_strdup(path));
  burin_document_run_commit_inputs(self->run);
}

/* On an input's row the file is for that input, and anywhere else for all of them. */
static gboolean
on_drop(BurinInputsPanel *self, const GValue *value, double x, double y)
{
  const GSList *files = g_value_get_boxed(value);
  g_autofree char *path = files != NULL ? g_file_get_path(files->data) : NULL;

  if (path == NULL || !is_live(self))
    return FALSE;
  for (guint i = 0; i < self->rows->len; i++) {
    const InputRow *row = self->rows->pdata[i];
    graphene_rect_t bounds;
    if (gtk_widget_compute_bounds(row->box, GTK_WIDGET(self), &bounds) && y >= bounds.origin.y &&
        y <= bounds.origin.y + bounds.size.height) {
      set_spec(self, row->name, BURIN_INPUT_FILE, path);
      return TRUE;
    }
  }
  on_bundle_chosen(GTK_WIDGET(self), path, NULL);
  return TRUE;
}

static void
on_load(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinInputsPanel *self = data;

  burin_choose_file(GTK_WIDGET(self), _("Load All Inputs"), INPUT_FILES, NULL, on_bundle_chosen,
                    NULL, NULL);
}

static void
on_unload_clicked(BurinInputsPanel *self)
{
  g_ptr_array_set_size(get_setup(self)->bundles, 0);
  burin_document_run_commit_inputs(self->run);
}

static void
on_seed_changed(BurinInputsPanel *self)
{
  if (!is_live(self))
    return;
  get_setup(self)->seed = (guint32)gtk_spin_button_get_value(self->seed);
  burin_document_run_commit_inputs(self->run);
}

/* A run under way has the inputs read anyway. */
static void
refresh(BurinInputsPanel *self)
{
  if (self->run != NULL && gtk_widget_get_mapped(GTK_WIDGET(self)) &&
      burin_document_run_get_view(self->run)->state == BURIN_SESSION_STOPPED &&
      !burin_document_run_is_following(self->run))
    burin_debugger_read_inputs(burin_document_run_get_debugger(self->run));
}

static void
burin_inputs_panel_constructed(GObject *object)
{
  BurinInputsPanel *self = BURIN_INPUTS_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_inputs_panel_parent_class)->constructed(object);
  self->run = burin_document_get_run(document);
  BURIN_FOLLOW(self->run, "inputs-changed", update, self);
  BURIN_FOLLOW(document, "changed", refresh, self);
  g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
  adw_bin_set_child(self->runtime, burin_panel_new(BURIN_TYPE_RUNTIME_BUTTON, document));
  update(self);
}

static void
burin_inputs_panel_dispose(GObject *object)
{
  BURIN_INPUTS_PANEL(object)->run = NULL;
  G_OBJECT_CLASS(burin_inputs_panel_parent_class)->dispose(object);
}

static void
burin_inputs_panel_finalize(GObject *object)
{
  g_ptr_array_unref(BURIN_INPUTS_PANEL(object)->rows);
  g_ptr_array_unref(BURIN_INPUTS_PANEL(object)->size_spins);
  g_free(BURIN_INPUTS_PANEL(object)->signature);
  G_OBJECT_CLASS(burin_inputs_panel_parent_class)->finalize(object);
}

static void
burin_inputs_panel_class_init(BurinInputsPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_inputs_panel_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_inputs_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_inputs_panel_finalize;
  BURIN_SET_TEMPLATE(klass, "running/inputs-panel.ui");
  BURIN_BIND(klass, BurinInputsPanel, runtime);
  BURIN_BIND(klass, BurinInputsPanel, empty);
  BURIN_BIND(klass, BurinInputsPanel, list);
  BURIN_BIND(klass, BurinInputsPanel, more);
  BURIN_BIND(klass, BurinInputsPanel, pictures);
  BURIN_BIND(klass, BurinInputsPanel, sizes);
  BURIN_BIND(klass, BurinInputsPanel, notices);
  BURIN_BIND(klass, BurinInputsPanel, seed);
  BURIN_BIND(klass, BurinInputsPanel, unload);
  BURIN_BIND(klass, BurinInputsPanel, bundle);
  BURIN_BIND_CALLBACK(klass, on_unload_clicked);
  BURIN_BIND_CALLBACK(klass, on_seed_changed);
  BURIN_BIND_CALLBACK(klass, on_more_clicked);
}

static void
burin_inputs_panel_init(BurinInputsPanel *self)
{
  static const GActionEntry actions[] = {
      {"load", on_load},
  };

  burin_panel_add_actions(self, "inputs", actions, G_N_ELEMENTS(actions));
  self->rows = g_ptr_array_new_with_free_func(row_free);
  self->size_spins = g_ptr_array_new();
  self->n_wanted = FIRST_ROWS;
  gtk_widget_init_template(GTK_WIDGET(self));

  GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  BURIN_FOLLOW(target, "drop", on_drop, self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
