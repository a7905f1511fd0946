/* Lays out the Inputs panel, which edits the debugger's set-up, and keeps it in step with that. */
#include "app/running/burin-inputs-panel-private.h"

#include "app/running/burin-picture-form.h"
#include "app/running/burin-runtime-button.h"
#include "app/running/burin-sentence-form.h"
#include "app/widgets/burin-rows.h"
#include "inputs/burin-bundle.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

/* A decoder has two inputs for each layer, and old models list every weight as an input. */
#define FIRST_ROWS 6
#define MORE_ROWS 12

G_DEFINE_FINAL_TYPE(BurinInputsPanel, burin_inputs_panel, BURIN_TYPE_PANEL)

BurinInputSetup *
burin_inputs_panel_get_setup(BurinInputsPanel *self)
{
  return burin_debugger_get_setup(burin_document_run_get_debugger(self->run));
}

gboolean
burin_inputs_panel_is_live(BurinInputsPanel *self)
{
  return self->run != NULL && !self->is_updating;
}

void
burin_inputs_panel_set_spec(BurinInputsPanel *self, const char *name, BurinInputKind kind,
                            const char *text)
{
  const BurinInputSpec *spec = burin_input_setup_get(burin_inputs_panel_get_setup(self), name);

  if (spec->kind == kind && g_str_equal(spec->text, text) && kind != BURIN_INPUT_FILE)
    return;
  burin_input_setup_set(burin_inputs_panel_get_setup(self), name, kind, text);
  burin_document_run_commit_inputs(self->run);
}

static void
on_size_changed(BurinInputsPanel *self, GtkSpinButton *spin)
{
  if (!burin_inputs_panel_is_live(self))
    return;
  burin_input_setup_set_size(burin_inputs_panel_get_setup(self),
                             g_object_get_data(G_OBJECT(spin), "symbol"),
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
  burin_name_input_control(spin, "input-size-", symbol, _("Size"));
  BURIN_FOLLOW(spin, "value-changed", on_size_changed, self);
  g_ptr_array_add(self->size_spins, spin);
}

static gboolean
needs_attention(BurinInputsPanel *self, const BurinInput *input)
{
  return input->error != NULL ||
         burin_input_setup_get(burin_inputs_panel_get_setup(self), input->name)->kind !=
             BURIN_INPUT_AUTOMATIC;
}

static gboolean
has_row(BurinInputsPanel *self, guint index)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (((const BurinInputRow *)self->rows->pdata[i])->index == index)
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
        burin_inputs_panel_add_row(self, input, i);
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
      !(may_be_picture || burin_input_setup_has_pictures(burin_inputs_panel_get_setup(self))))
    return;
  adw_bin_set_child(self->pictures,
                    burin_panel_new(BURIN_TYPE_PICTURE_FORM, burin_panel_get_document(self)));
  gtk_widget_set_visible(GTK_WIDGET(self->pictures), TRUE);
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
      size = g_hash_table_lookup(burin_inputs_panel_get_setup(self)->sizes, symbol);
    if (size == NULL)
      size = g_hash_table_lookup(inputs->sizes, symbol);
    if (size != NULL)
      gtk_spin_button_set_value(spin, (double)*size);
  }
}

static void
update_sample_rate(BurinInputsPanel *self, const BurinInputs *inputs)
{
  const BurinInputSetup *setup = burin_inputs_panel_get_setup(self);
  gboolean has_sound = setup->sample_rate != 0;

  for (guint i = 0; i < setup->bundles->len; i++)
    has_sound |= burin_path_is_sound(setup->bundles->pdata[i]);
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    const BurinInputSpec *spec = burin_input_setup_get(setup, input->name);

    has_sound |= spec->kind == BURIN_INPUT_FILE && burin_path_is_sound(spec->text);
  }
  gtk_widget_set_visible(self->sound, has_sound);
  gtk_spin_button_set_value(self->sample_rate, setup->sample_rate);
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
    BurinInputRow *row = self->rows->pdata[i];
    burin_input_row_update(row, inputs->inputs->pdata[row->index]);
  }
  update_sizes(self, inputs);
  update_pictures(self, inputs);
  update_sample_rate(self, inputs);

  GPtrArray *bundles = burin_inputs_panel_get_setup(self)->bundles;
  g_autofree char *name = bundles->len > 0 ? g_filename_display_basename(bundles->pdata[0]) : NULL;

  gtk_widget_set_visible(self->unload, name != NULL);
  adw_action_row_set_subtitle(self->bundle, name != NULL ? name : "");
  gtk_spin_button_set_value(self->seed, burin_inputs_panel_get_setup(self)->seed);
  update_notices(self, inputs);
  self->is_updating = FALSE;
}

static void
on_more_clicked(BurinInputsPanel *self)
{
  guint first_new = self->rows->len;

  self->n_wanted = first_new + MORE_ROWS;
  update(self);
  burin_focus_first(((BurinInputRow *)self->rows->pdata[first_new])->box);
}

static void
on_bundle_chosen(GtkWidget *panel, const char *path, gpointer data)
{
  BurinInputsPanel *self = BURIN_INPUTS_PANEL(panel);
  g_autofree char *name = g_path_get_basename(path);

  g_hash_table_remove_all(burin_inputs_panel_get_setup(self)->specs);
  g_ptr_array_set_size(burin_inputs_panel_get_setup(self)->bundles, 0);
  g_ptr_array_add(burin_inputs_panel_get_setup(self)->bundles,
                  g_pattern_match_simple("input_*.pb", name) ? g_path_get_dirname(path)
                                                             : g_strdup(path));
  burin_document_run_commit_inputs(self->run);
}

/* On an input's row the file is for that input, and anywhere else for all of them. */
static gboolean
on_drop(BurinInputsPanel *self, const GValue *value, double x, double y)
{
  const GSList *files = g_value_get_boxed(value);
  g_autofree char *path = files != NULL ? g_file_get_path(files->data) : NULL;

  if (path == NULL || !burin_inputs_panel_is_live(self))
    return FALSE;
  for (guint i = 0; i < self->rows->len; i++) {
    const BurinInputRow *row = self->rows->pdata[i];
    graphene_rect_t bounds;
    if (gtk_widget_compute_bounds(row->box, GTK_WIDGET(self), &bounds) && y >= bounds.origin.y &&
        y <= bounds.origin.y + bounds.size.height) {
      burin_inputs_panel_set_spec(self, row->name, BURIN_INPUT_FILE, path);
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

  burin_choose_file(GTK_WIDGET(self), _("Load All Inputs"), BURIN_INPUT_FILES, NULL,
                    on_bundle_chosen, NULL, NULL);
}

static void
on_unload_clicked(BurinInputsPanel *self)
{
  g_ptr_array_set_size(burin_inputs_panel_get_setup(self)->bundles, 0);
  burin_document_run_commit_inputs(self->run);
}

static void
on_seed_changed(BurinInputsPanel *self)
{
  if (!burin_inputs_panel_is_live(self))
    return;
  burin_inputs_panel_get_setup(self)->seed = (guint32)gtk_spin_button_get_value(self->seed);
  burin_document_run_commit_inputs(self->run);
}

static void
on_sample_rate_changed(BurinInputsPanel *self)
{
  if (!burin_inputs_panel_is_live(self))
    return;
  burin_inputs_panel_get_setup(self)->sample_rate =
      (guint32)gtk_spin_button_get_value(self->sample_rate);
  burin_document_run_commit_inputs(self->run);
}

static void
refresh(BurinInputsPanel *self)
{
  if (self->run != NULL && gtk_widget_get_mapped(GTK_WIDGET(self)))
    burin_document_run_refresh_inputs(self->run);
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
  gtk_box_prepend(self->form, burin_panel_new(BURIN_TYPE_SENTENCE_FORM, document));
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
  BURIN_BIND(klass, BurinInputsPanel, form);
  BURIN_BIND(klass, BurinInputsPanel, sound);
  BURIN_BIND(klass, BurinInputsPanel, sample_rate);
  BURIN_BIND_CALLBACK(klass, on_sample_rate_changed);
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
  self->rows = g_ptr_array_new_with_free_func(burin_input_row_free);
  self->size_spins = g_ptr_array_new();
  self->n_wanted = FIRST_ROWS;
  gtk_widget_init_template(GTK_WIDGET(self));

  GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  BURIN_FOLLOW(target, "drop", on_drop, self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
