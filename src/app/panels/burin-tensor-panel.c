#include "app/panels/burin-tensor-panel-private.h"

#include "io/data/burin-class-names.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define TOP_COUNT 20
#define MOST_CELLS_COPIED 1000000

/* In the order of the list in the template. */
enum { NUMBERS, HEATMAP, TILES, IMAGE, HISTOGRAM, LARGEST };

G_DEFINE_FINAL_TYPE(BurinTensorPanel, burin_tensor_panel, GTK_TYPE_BOX)

typedef struct {
  double amount;
  gint64 at; /* the first element that it concerns, or -1 */
} Figure;

static const char *const figure_labels[BURIN_N_FIGURES] = {
    N_("Minimum"), N_("Maximum"), N_("Mean"),    N_("Deviation"),
    N_("Zeros"),   N_("NaN"),     N_("Infinite")};
#define FIRST_COUNT 4

static Figure
get_figure(const BurinStats *stats, int index)
{
  const Figure figures[BURIN_N_FIGURES] = {
      {stats->minimum, stats->minimum_at},
      {stats->maximum, stats->maximum_at},
      {stats->mean, -1},
      {stats->deviation, -1},
      {(double)stats->zeros, -1},
      {(double)stats->nans, stats->nan_at},
      {(double)stats->infinities, stats->infinity_at},
  };
  return figures[index];
}

static void
show_figures(BurinTensorPanel *self)
{
  gtk_widget_set_visible(GTK_WIDGET(self->figures), self->has_stats);
  for (int i = 0; self->has_stats && i < BURIN_N_FIGURES; i++) {
    Figure figure = get_figure(&self->stats, i);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, i >= FIRST_COUNT ? "%.0f" : "%.7g", figure.amount);
    GtkButton *button = self->figure_buttons[i];
    GtkWidget *label = gtk_button_get_child(button);
    gboolean leads = figure.at >= 0 && self->slice.tensor != NULL;
    gtk_label_set_text(GTK_LABEL(label), isnan(figure.amount) ? "–" : text);
    g_autofree char *spoken = g_strconcat(_(figure_labels[i]), ": ", text, NULL);
    burin_set_accessible_name(button, spoken);
    g_object_set(button, "can-target", leads, "focusable", leads, NULL);
    gtk_widget_set_css_classes(label, (const char *[]){"numeric",
                                                       !leads            ? NULL
                                                       : i > FIRST_COUNT ? "error"
                                                                         : "accent",
                                                       NULL});
  }
}

static void
show_cursor(BurinTensorPanel *self)
{
  gint64 flat = burin_number_grid_get_cursor(self->grid);
  g_autoptr(GString) text = g_string_new(NULL);
  if (flat >= 0 && gtk_drop_down_get_selected(self->mode) == NUMBERS) {
    g_autofree char *position = burin_tensor_dup_position(self->slice.tensor, flat);
    g_string_printf(text, "%s = ", position);
    burin_tensor_append_element(self->slice.tensor, flat, text);
  }
  burin_label_set_plain(self->cursor, text->str);
}

typedef struct {
  BurinSlice slice;
  BurinStats stats;
  guint mode;
  GStrv names;
} Charting;

static void
charting_free(gpointer data)
{
  burin_tensor_unref(((Charting *)data)->slice.tensor);
  g_strfreev(((Charting *)data)->names);
  g_free(data);
}

static void
make_chart(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Charting *charting = data;
  g_task_return_pointer(task,
                        charting->mode == HISTOGRAM
                            ? burin_histogram_new(charting->slice.tensor, &charting->stats)
                            : burin_top_chart_new(&charting->slice, TOP_COUNT, charting->names),
                        (GDestroyNotify)burin_chart_free);
}

static void
on_chart_made(GObject *source, GAsyncResult *result, gpointer self)
{
  BurinChart *chart = g_task_propagate_pointer(G_TASK(result), NULL);
  if (chart != NULL)
    burin_chart_view_take(BURIN_TENSOR_PANEL(self)->chart, chart);
}

static void
show_content(BurinTensorPanel *self)
{
  guint mode = gtk_drop_down_get_selected(self->mode);
  BurinTensor *tensor = self->slice.tensor;
  burin_cancellable_renew(&self->charting);
  burin_number_grid_set_slice(self->grid, &self->slice);
  burin_slice_bar_show(self->slice_bar, mode != HISTOGRAM ? &self->slice : NULL);
  burin_chart_view_take(self->chart, NULL);
  gtk_widget_set_sensitive(self->tools, tensor != NULL);
  gtk_widget_set_visible(self->name_classes, mode == LARGEST);
  show_cursor(self);

  gboolean is_text = tensor != NULL && tensor->dtype == BURIN_DTYPE_STRING;
  gtk_stack_set_visible_child(self->stack, tensor == NULL || tensor->count == 0 ? self->empty
                                           : mode == NUMBERS || is_text ? GTK_WIDGET(self->grid)
                                                                        : self->chart_window);
  if (tensor == NULL || mode == NUMBERS || is_text || !self->has_stats)
    return;
  if (mode < HISTOGRAM) {
    burin_chart_view_take(self->chart, burin_picture_new(&self->slice, &self->stats,
                                                         (BurinPictureKind)(mode - HEATMAP)));
    return;
  }
  Charting charting = {self->slice, self->stats, mode, g_strdupv(self->class_names)};
  burin_tensor_ref(tensor);
  g_autoptr(GTask) task = g_task_new(NULL, self->charting, on_chart_made, self);
  g_task_set_task_data(task, g_memdup2(&charting, sizeof charting), charting_free);
  g_task_run_in_thread(task, make_chart);
}

static gboolean
has_same_shape(const BurinTensor *a, const BurinTensor *b)
{
  return a != NULL && b != NULL && a->rank == b->rank &&
         memcmp(a->dims, b->dims, a->rank * sizeof(gint64)) == 0;
}

void
burin_tensor_panel_show(BurinTensorPanel *self, BurinTensor *tensor, const BurinStats *stats,
                        const char *hint)
{
  /* From one step or iteration to the next, the same place stays on view. */
  g_autoptr(BurinTensor) old = self->slice.tensor;
  if (!has_same_shape(old, tensor)) {
    self->slice = tensor != NULL ? burin_slice_new(tensor) : (BurinSlice){NULL, {-1, -1}};
    if (tensor != NULL && gtk_drop_down_get_selected(self->mode) == IMAGE)
      burin_slice_arrange_for_colours(&self->slice);
  }
  self->slice.tensor = tensor != NULL ? burin_tensor_ref(tensor) : NULL;
  self->has_stats = stats != NULL;
  if (stats != NULL)
    self->stats = *stats;
  burin_label_set_plain(self->hint, tensor == NULL ? hint : _("It has no elements."));
  show_figures(self);
  show_content(self);
}

static gboolean
is_live(BurinTensorPanel *self)
{
  return self->control != NULL && !self->is_updating;
}

static void
on_choice(BurinTensorPanel *self)
{
  if (!is_live(self))
    return;
  self->is_chosen = TRUE;
  burin_tensor_panel_refresh(self);
}

static void
on_pass(BurinTensorPanel *self)
{
  if (is_live(self))
    burin_tensor_panel_load_pass(self);
}

static void
on_item(BurinTensorPanel *self)
{
  if (is_live(self) && self->datum != NULL)
    burin_tensor_panel_load_item(self);
}

static void
on_mode(BurinTensorPanel *self)
{
  if (!is_live(self))
    return;
  if (self->slice.tensor != NULL && gtk_drop_down_get_selected(self->mode) == IMAGE)
    burin_slice_arrange_for_colours(&self->slice);
  show_content(self);
}

static void
on_slice_changed(BurinTensorPanel *self)
{
  show_content(self);
}

static void
on_cursor_moved(BurinTensorPanel *self, gint64 flat)
{
  burin_slice_go_to(&self->slice, flat);
  show_cursor(self);
}

static void
go_to_element(BurinTensorPanel *self, gint64 flat)
{
  if (self->slice.tensor == NULL || flat < 0)
    return;
  burin_slice_go_to(&self->slice, flat);
  gtk_drop_down_set_selected(self->mode, NUMBERS);
  show_content(self);
}

static void
on_figure_clicked(BurinTensorPanel *self, GtkButton *button)
{
  for (int i = 0; i < BURIN_N_FIGURES; i++)
    if (self->figure_buttons[i] == button)
      go_to_element(self, get_figure(&self->stats, i).at);
}

static void
on_names_chosen(GtkWidget *panel, const char *path, gpointer data)
{
  BurinTensorPanel *self = BURIN_TENSOR_PANEL(panel);
  g_autoptr(GError) error = NULL;
  GStrv names = burin_class_names_load(path, &error);
  if (names == NULL) {
    burin_show_error(panel, _("Cannot Read the Class Names"), error->message);
    return;
  }
  g_strfreev(self->class_names);
  self->class_names = names;
  show_content(self);

  guint count = g_strv_length(names);
  for (int axis = 0; self->slice.tensor != NULL && axis < self->slice.tensor->rank; axis++)
    if (self->slice.tensor->dims[axis] == count)
      return;
  burin_document_toast(
      self->control->document,
      g_dngettext(GETTEXT_PACKAGE, "The file has %u name, which fits no axis of this tensor.",
                  "The file has %u names, which fit no axis of this tensor.", count),
      count);
}

static void
on_name_classes(BurinTensorPanel *self)
{
  burin_choose_file(GTK_WIDGET(self), _("Load Class Names"), "*.txt;*.names;*.json", NULL,
                    on_names_chosen, NULL, NULL);
}

static void
on_evaluate(BurinTensorPanel *self)
{
  burin_debugger_evaluate(self->control->debugger, self->value_id);
}

static void
on_copy(BurinTensorPanel *self)
{
  gint64 n_rows = burin_slice_get_size(&self->slice, BURIN_DOWN);
  gint64 n_columns = burin_slice_get_size(&self->slice, BURIN_ACROSS);
  if (n_rows * n_columns > MOST_CELLS_COPIED) {
    burin_document_toast(self->control->document,
                         _("That is too much to copy. Export it instead."));
    return;
  }
  g_autoptr(GString) text = burin_slice_to_text(&self->slice, '\t');
  g_autofree char *valid = g_utf8_make_valid(text->str, -1);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), valid);
  burin_document_toast(self->control->document, _("Copied %lld × %lld"), (long long)n_rows,
                       (long long)n_columns);
}

typedef struct {
  BurinTensor *tensor;
  char *path;
} Export;

static void
export_free(gpointer data)
{
  burin_tensor_unref(((Export *)data)->tensor);
  g_free(((Export *)data)->path);
  g_free(data);
}

static gboolean
write_export(BurinJob *job, gpointer data, GError **error)
{
  return burin_tensor_save(((Export *)data)->tensor, "", ((Export *)data)->path, error);
}

static void
on_exported(BurinDocument *document, gpointer data, const GError *error)
{
  burin_document_toast(document, "%s",
                       error != NULL ? error->message : _("The tensor is exported."));
}

static void
on_path_chosen(GtkWidget *panel, const char *path, gpointer tensor)
{
  Export *export = g_new(Export, 1);
  *export = (Export){burin_tensor_ref(tensor), g_strdup(path)};
  burin_document_run_job(BURIN_TENSOR_PANEL(panel)->control->document, _("Exporting"), write_export,
                         on_exported, export, export_free);
}

static void
on_export(BurinTensorPanel *self)
{
  g_autofree char *path = burin_page_dup_suggested_path(self->control->page, "-tensor.npy");
  burin_choose_file(GTK_WIDGET(self), _("Export the Tensor"), "*.npy;*.csv;*.pb", path,
                    on_path_chosen, burin_tensor_ref(self->slice.tensor),
                    (GDestroyNotify)burin_tensor_unref);
}

static GtkWidget *
make_panel(BurinPage *page, gpointer control)
{
  BurinTensorPanel *self = g_object_new(BURIN_TYPE_TENSOR_PANEL, NULL);
  self->control = g_object_ref(control);
  BURIN_FOLLOW(control, "changed", burin_tensor_panel_refresh, self);
  BURIN_FOLLOW(self->control->document, "selection-changed", burin_tensor_panel_refresh, self);
  BURIN_FOLLOW(self->control->document, "changed", burin_tensor_panel_refresh, self);
  g_signal_connect_after(self, "map", G_CALLBACK(burin_tensor_panel_refresh), NULL);
  return GTK_WIDGET(self);
}

void
burin_tensor_panel_attach(BurinRunControl *control)
{
  static const BurinActionInfo infos[] = {{"page.panel::tensor", N_("Tensor Viewer"), "F4"}};
  burin_actions_describe(N_("Running"), infos, G_N_ELEMENTS(infos));
  burin_page_add_panel(control->page, "tensor", _("Tensor"), make_panel, control);
}

static void
burin_tensor_panel_dispose(GObject *object)
{
  BurinTensorPanel *self = BURIN_TENSOR_PANEL(object);
  g_cancellable_cancel(self->loading);
  g_cancellable_cancel(self->charting);
  g_clear_object(&self->control);
  G_OBJECT_CLASS(burin_tensor_panel_parent_class)->dispose(object);
}

static void
burin_tensor_panel_finalize(GObject *object)
{
  BurinTensorPanel *self = BURIN_TENSOR_PANEL(object);
  g_array_unref(self->choices);
  g_strfreev(self->class_names);
  g_clear_pointer(&self->latest, burin_record_unref);
  g_clear_pointer(&self->record, burin_record_unref);
  g_clear_pointer(&self->datum, burin_datum_unref);
  g_clear_pointer(&self->slice.tensor, burin_tensor_unref);
  g_clear_object(&self->weight);
  g_clear_object(&self->loading);
  g_clear_object(&self->charting);
  G_OBJECT_CLASS(burin_tensor_panel_parent_class)->finalize(object);
}

static void
burin_tensor_panel_class_init(BurinTensorPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_tensor_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_tensor_panel_finalize;
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  g_type_ensure(BURIN_TYPE_NUMBER_GRID);
  g_type_ensure(BURIN_TYPE_SLICE_BAR);
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass),
                                              "/org/burin/Burin/panels/tensor-panel.ui");
  BURIN_BIND(klass, BurinTensorPanel, choice);
  BURIN_BIND(klass, BurinTensorPanel, mode);
  BURIN_BIND(klass, BurinTensorPanel, type);
  BURIN_BIND(klass, BurinTensorPanel, place);
  BURIN_BIND(klass, BurinTensorPanel, item_label);
  BURIN_BIND(klass, BurinTensorPanel, cursor);
  BURIN_BIND(klass, BurinTensorPanel, hint);
  BURIN_BIND(klass, BurinTensorPanel, pass);
  BURIN_BIND(klass, BurinTensorPanel, item);
  BURIN_BIND(klass, BurinTensorPanel, pass_row);
  BURIN_BIND(klass, BurinTensorPanel, item_row);
  BURIN_BIND(klass, BurinTensorPanel, tools);
  BURIN_BIND(klass, BurinTensorPanel, empty);
  BURIN_BIND(klass, BurinTensorPanel, evaluate);
  BURIN_BIND(klass, BurinTensorPanel, chart_window);
  BURIN_BIND(klass, BurinTensorPanel, figures);
  BURIN_BIND(klass, BurinTensorPanel, stack);
  BURIN_BIND(klass, BurinTensorPanel, slice_bar);
  BURIN_BIND(klass, BurinTensorPanel, grid);
  BURIN_BIND(klass, BurinTensorPanel, chart);
  BURIN_BIND(klass, BurinTensorPanel, name_classes);
  BURIN_BIND_CALLBACK(klass, on_name_classes);
  BURIN_BIND_CALLBACK(klass, on_choice);
  BURIN_BIND_CALLBACK(klass, on_pass);
  BURIN_BIND_CALLBACK(klass, on_item);
  BURIN_BIND_CALLBACK(klass, on_mode);
  BURIN_BIND_CALLBACK(klass, on_slice_changed);
  BURIN_BIND_CALLBACK(klass, on_cursor_moved);
  BURIN_BIND_CALLBACK(klass, go_to_element);
  BURIN_BIND_CALLBACK(klass, on_evaluate);
  BURIN_BIND_CALLBACK(klass, on_copy);
  BURIN_BIND_CALLBACK(klass, on_export);
}

static void
burin_tensor_panel_init(BurinTensorPanel *self)
{
  self->choices = g_array_new(FALSE, FALSE, sizeof(guint));
  gtk_widget_init_template(GTK_WIDGET(self));
  for (int i = 0; i < BURIN_N_FIGURES; i++) {
    int column = i < FIRST_COUNT ? 0 : 2, row = i % FIRST_COUNT;
    GtkWidget *title =
        g_object_new(GTK_TYPE_LABEL, "label", _(figure_labels[i]), "xalign", 0.0, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "name", figure_labels[i], "has-frame", FALSE, "hexpand", TRUE,
                     "tooltip-text", _("Go to the first such element"), "child",
                     g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL), NULL);
    gtk_widget_add_css_class(title, "dim-label");
    gtk_widget_add_css_class(button, "figure");
    gtk_grid_attach(self->figures, title, column, row, 1, 1);
    gtk_grid_attach(self->figures, button, column + 1, row, 1, 1);
    BURIN_FOLLOW(button, "clicked", on_figure_clicked, self);
    self->figure_buttons[i] = GTK_BUTTON(button);
  }
}
