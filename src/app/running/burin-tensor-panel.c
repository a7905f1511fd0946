/* Shows a tensor in the Values panel, with its statistics, and copies and exports it. */
#include "app/running/burin-tensor-panel-private.h"

#include "app/running/burin-token-charts.h"
#include "app/widgets/burin-rows.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define TOP_COUNT 20
#define MAX_HINT_BYTES 1000
#define MOST_CELLS_COPIED 1000000

/* In the order of the list in the template. */
enum { NUMBERS, HEATMAP, TILES, IMAGE, HISTOGRAM, LARGEST, WAVEFORM };

G_DEFINE_FINAL_TYPE(BurinTensorPanel, burin_tensor_panel, BURIN_TYPE_PANEL)

typedef struct {
  double amount;
  gint64 at; /* the first element that it concerns, or -1 */
} TensorFigure;

static const char *const figure_labels[BURIN_N_FIGURES] = {
    N_("Minimum"), N_("Maximum"), N_("Mean"),    N_("Deviation"),
    N_("Zeros"),   N_("NaN"),     N_("Infinite")};
#define FIRST_COUNT 4

static TensorFigure
get_figure(const BurinStats *stats, int index)
{
  const TensorFigure figures[BURIN_N_FIGURES] = {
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
    TensorFigure figure = get_figure(&self->stats, i);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, i >= FIRST_COUNT ? "%.0f" : "%.7g", figure.amount);
    GtkButton *button = self->figure_buttons[i];
    GtkWidget *label = gtk_button_get_child(button);
    gboolean leads = figure.at >= 0 && self->slice.tensor != NULL;
    gtk_label_set_text(GTK_LABEL(label), isnan(figure.amount) ? "–" : text);
    g_autofree char *spoken = g_strconcat(_(figure_labels[i]), ": ", text, NULL);
    burin_set_accessible_name(button, spoken);
    g_object_set(button, "can-target", leads, "focusable", leads, NULL);
    gtk_widget_set_css_classes(label, (const char *[]){"numeric", NULL});
    if (leads)
      gtk_widget_add_css_class(label, i > FIRST_COUNT ? "error" : "accent");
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
    burin_token_axes_describe(self->token_axes, &self->slice, flat, text);
  }
  burin_label_set_plain(self->cursor, text->str);
}

typedef struct {
  BurinSlice slice;
  BurinStats stats;
  guint mode;
  GStrv names;
  BurinTokenAxes *token_axes; /* may be NULL */
} TensorChartRequest;

static void
charting_free(gpointer data)
{
  burin_tensor_unref(((TensorChartRequest *)data)->slice.tensor);
  g_strfreev(((TensorChartRequest *)data)->names);
  g_clear_pointer(&((TensorChartRequest *)data)->token_axes, burin_token_axes_unref);
  g_free(data);
}

static void
make_chart(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  TensorChartRequest *charting = data;
  BurinChart *chart;

  if (charting->mode == HISTOGRAM)
    chart = burin_histogram_new(charting->slice.tensor, &charting->stats);
  else if (burin_slice_is_one_prediction(&charting->slice, charting->token_axes))
    chart = burin_word_chart_new(&charting->slice, charting->token_axes, TOP_COUNT);
  else
    chart = burin_top_chart_new(&charting->slice, TOP_COUNT, charting->names);
  g_task_return_pointer(task, chart, (GDestroyNotify)burin_chart_free);
}

static void
on_chart_made(GObject *source, GAsyncResult *result, gpointer self)
{
  BurinChart *chart = g_task_propagate_pointer(G_TASK(result), NULL);

  if (chart != NULL)
    burin_chart_view_take(BURIN_TENSOR_PANEL(self)->chart, chart);
}

static guint
find_fitting_mode(BurinTensorPanel *self)
{
  if (burin_tensor_panel_shows_logits(self))
    return LARGEST;
  if (self->slice.tensor != NULL && self->has_stats &&
      burin_sound_view_suits(self->sound, self->slice.tensor, &self->stats, self->value_id))
    return WAVEFORM;
  return burin_tensor_panel_shows_scores(self) ? LARGEST : NUMBERS;
}

static guint
choose_mode(BurinTensorPanel *self)
{
  if (!self->is_mode_chosen) {
    gboolean was_updating = self->is_updating;

    self->is_updating = TRUE;
    gtk_drop_down_set_selected(self->mode, find_fitting_mode(self));
    self->is_updating = was_updating;
  }
  return gtk_drop_down_get_selected(self->mode);
}

void
burin_tensor_panel_show_content(BurinTensorPanel *self)
{
  guint mode = choose_mode(self);
  BurinTensor *tensor = self->slice.tensor;
  gboolean shows_all_axes = mode == HISTOGRAM || mode == WAVEFORM;

  burin_cancellable_renew(&self->charting);
  burin_sound_view_show(self->sound, mode == WAVEFORM ? tensor : NULL, self->value_id);
  burin_number_grid_set_slice(self->grid, &self->slice);
  burin_slice_bar_show(self->slice_bar, shows_all_axes ? NULL : &self->slice);
  burin_chart_view_take(self->chart, NULL);
  gtk_widget_set_visible(self->tools, tensor != NULL && !shows_all_axes);
  burin_panel_enable(self, "copy", tensor != NULL);
  burin_panel_enable(self, "export", tensor != NULL);
  burin_panel_enable(self, "name-classes", tensor != NULL);
  gtk_widget_set_visible(self->name_classes,
                         mode == LARGEST && !burin_tensor_panel_shows_logits(self));
  show_cursor(self);

  gboolean is_text = tensor != NULL && tensor->dtype == BURIN_DTYPE_STRING;

  if (tensor == NULL || tensor->count == 0)
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->empty));
  else if (mode == WAVEFORM)
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->sound));
  else if (mode == NUMBERS || is_text)
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->grid));
  else
    gtk_stack_set_visible_child(self->stack, self->chart_window);
  if (tensor == NULL || mode == NUMBERS || mode == WAVEFORM || is_text || !self->has_stats)
    return;
  if (mode < HISTOGRAM) {
    BurinChart *picture =
        burin_picture_new(&self->slice, &self->stats, (BurinPictureKind)(mode - HEATMAP));

    if (self->token_axes != NULL)
      picture = burin_picture_add_tokens(picture, &self->slice, self->token_axes, mode == HEATMAP);
    burin_chart_view_take(self->chart, picture);
    return;
  }

  TensorChartRequest charting = {.slice = self->slice,
                                 .stats = self->stats,
                                 .mode = mode,
                                 .names = g_strdupv(self->class_names)};

  burin_tensor_ref(tensor);
  if (self->token_axes != NULL)
    charting.token_axes = burin_token_axes_ref(self->token_axes);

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

static void
show_hint(BurinTensorPanel *self, const char *hint)
{
  g_autofree char *valid = burin_dup_shortened(hint != NULL ? hint : "", MAX_HINT_BYTES);
  g_autofree char *markup = g_markup_escape_text(valid, -1);

  adw_status_page_set_title(self->empty, self->value_id == 0 ? _("See the Results") : "");
  adw_status_page_set_description(self->empty, markup);
  gtk_widget_set_visible(self->side, self->value_id != 0);
}

void
burin_tensor_panel_show(BurinTensorPanel *self, BurinTensor *tensor, const BurinStats *stats,
                        const char *hint)
{
  /* From one step or iteration to the next, the same place stays on view. */
  g_autoptr(BurinTensor) old = self->slice.tensor;
  gboolean has_new_shape = !has_same_shape(old, tensor);

  if (has_new_shape) {
    self->slice = tensor != NULL ? burin_slice_new(tensor) : (BurinSlice){NULL, {-1, -1}};
    if (tensor != NULL && gtk_drop_down_get_selected(self->mode) == IMAGE)
      burin_slice_arrange_for_colours(&self->slice);
  }
  self->slice.tensor = tensor != NULL ? burin_tensor_ref(tensor) : NULL;
  if (burin_tensor_panel_find_token_axes(self, has_new_shape) && choose_mode(self) == LARGEST)
    burin_tensor_panel_arrange_logits(self, TRUE);
  self->has_stats = stats != NULL;
  if (stats != NULL)
    self->stats = *stats;
  show_hint(self, tensor == NULL ? hint : _("It has no elements."));
  show_figures(self);
  burin_tensor_panel_show_content(self);
}

static gboolean
is_live(BurinTensorPanel *self)
{
  return self->run != NULL && !self->is_updating;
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
  self->is_mode_chosen = TRUE;
  /* The numbers keep the arrangement, so that a click on a word leads to it among the others. */
  if (gtk_drop_down_get_selected(self->mode) != NUMBERS)
    burin_tensor_panel_arrange_logits(self, gtk_drop_down_get_selected(self->mode) == LARGEST);
  if (self->slice.tensor != NULL && gtk_drop_down_get_selected(self->mode) == IMAGE)
    burin_slice_arrange_for_colours(&self->slice);
  burin_tensor_panel_show_content(self);
}

static void
on_slice_changed(BurinTensorPanel *self)
{
  burin_tensor_panel_show_content(self);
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
  burin_tensor_panel_show_content(self);
}

static void
on_figure_clicked(BurinTensorPanel *self, GtkButton *button)
{
  for (int i = 0; i < BURIN_N_FIGURES; i++)
    if (self->figure_buttons[i] == button)
      go_to_element(self, get_figure(&self->stats, i).at);
}

static void
on_name_classes(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_drop_down_set_selected(BURIN_TENSOR_PANEL(self)->mode, LARGEST);
  burin_tensor_panel_ask_for_class_names(self);
}

static void
on_evaluate(BurinTensorPanel *self)
{
  burin_debugger_evaluate(burin_document_run_get_debugger(self->run), self->value_id);
}

static void
on_copy(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinTensorPanel *self = data;
  gint64 n_rows = burin_slice_get_size(&self->slice, BURIN_DOWN);
  gint64 n_columns = burin_slice_get_size(&self->slice, BURIN_ACROSS);

  if (n_rows * n_columns > MOST_CELLS_COPIED) {
    burin_document_toast(burin_panel_get_document(self),
                         _("That is too much to copy. Export it instead."));
    return;
  }

  g_autoptr(GString) text = burin_slice_to_text(&self->slice, '\t');
  g_autofree char *valid = g_utf8_make_valid(text->str, -1);

  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), valid);
  burin_document_toast(burin_panel_get_document(self), _("Copied %lld × %lld"), (long long)n_rows,
                       (long long)n_columns);
}

static void
on_export(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinTensorPanel *self = data;

  burin_sound_view_export(self->sound, self->slice.tensor, self->value_id);
}

static void
burin_tensor_panel_constructed(GObject *object)
{
  BurinTensorPanel *self = BURIN_TENSOR_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_tensor_panel_parent_class)->constructed(object);
  self->sound = BURIN_SOUND_VIEW(burin_panel_new(BURIN_TYPE_SOUND_VIEW, document));
  gtk_stack_add_child(self->stack, GTK_WIDGET(self->sound));
  BURIN_FOLLOW(self->sound, "picked", go_to_element, self);
  self->run = burin_document_get_run(document);
  BURIN_FOLLOW(self->run, "changed", burin_tensor_panel_refresh, self);
  BURIN_FOLLOW(document, "selection-changed", burin_tensor_panel_refresh, self);
  BURIN_FOLLOW(document, "changed", burin_tensor_panel_refresh, self);
  burin_tensor_panel_find_class_names(self);
  burin_tensor_panel_show_content(self);
  g_signal_connect_after(self, "map", G_CALLBACK(burin_tensor_panel_refresh), NULL);
}

static void
burin_tensor_panel_dispose(GObject *object)
{
  BurinTensorPanel *self = BURIN_TENSOR_PANEL(object);

  g_cancellable_cancel(self->loading);
  g_cancellable_cancel(self->charting);
  g_cancellable_cancel(self->naming);
  burin_tensor_panel_forget_tokens(self);
  self->run = NULL;
  G_OBJECT_CLASS(burin_tensor_panel_parent_class)->dispose(object);
}

static void
burin_tensor_panel_finalize(GObject *object)
{
  BurinTensorPanel *self = BURIN_TENSOR_PANEL(object);

  g_array_unref(self->choices);
  g_strfreev(self->class_names);
  g_clear_pointer(&self->token_axes, burin_token_axes_unref);
  g_clear_pointer(&self->latest, burin_record_unref);
  g_clear_pointer(&self->record, burin_record_unref);
  g_clear_pointer(&self->datum, burin_datum_unref);
  g_clear_pointer(&self->slice.tensor, burin_tensor_unref);
  g_clear_object(&self->weight);
  g_clear_pointer(&self->quantised, burin_quantised_weight_unref);
  g_clear_object(&self->loading);
  g_clear_object(&self->charting);
  g_clear_object(&self->naming);
  G_OBJECT_CLASS(burin_tensor_panel_parent_class)->finalize(object);
}

static void
burin_tensor_panel_class_init(BurinTensorPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_tensor_panel_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_tensor_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_tensor_panel_finalize;
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  g_type_ensure(BURIN_TYPE_NUMBER_GRID);
  g_type_ensure(BURIN_TYPE_SLICE_BAR);
  BURIN_SET_TEMPLATE(klass, "running/tensor-panel.ui");
  BURIN_BIND(klass, BurinTensorPanel, side);
  BURIN_BIND(klass, BurinTensorPanel, start);
  BURIN_BIND(klass, BurinTensorPanel, choice);
  BURIN_BIND(klass, BurinTensorPanel, mode);
  BURIN_BIND(klass, BurinTensorPanel, type);
  BURIN_BIND(klass, BurinTensorPanel, place);
  BURIN_BIND(klass, BurinTensorPanel, item_label);
  BURIN_BIND(klass, BurinTensorPanel, cursor);
  BURIN_BIND(klass, BurinTensorPanel, pass);
  BURIN_BIND(klass, BurinTensorPanel, item);
  BURIN_BIND(klass, BurinTensorPanel, raw);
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
  BURIN_BIND_CALLBACK(klass, on_choice);
  BURIN_BIND_CALLBACK(klass, on_pass);
  BURIN_BIND_CALLBACK(klass, on_item);
  BURIN_BIND_CALLBACK(klass, on_mode);
  BURIN_BIND_CALLBACK(klass, on_slice_changed);
  BURIN_BIND_CALLBACK(klass, on_cursor_moved);
  BURIN_BIND_CALLBACK(klass, go_to_element);
  BURIN_BIND_CALLBACK(klass, on_evaluate);
}

static void
burin_tensor_panel_init(BurinTensorPanel *self)
{
  static const GActionEntry actions[] = {
      {"copy", on_copy},
      {"export", on_export},
      {"name-classes", on_name_classes},
  };

  burin_panel_add_actions(self, "tensor", actions, G_N_ELEMENTS(actions));
  self->choices = g_array_new(FALSE, FALSE, sizeof(guint));
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_drop_down_shorten(self->choice);
  for (int i = 0; i < BURIN_N_FIGURES; i++) {
    GtkWidget *title =
        g_object_new(GTK_TYPE_LABEL, "label", _(figure_labels[i]), "xalign", 0.0, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "name", figure_labels[i], "has-frame", FALSE, "hexpand", TRUE,
                     "tooltip-text", _("Go to the first such element"), "child",
                     g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL), NULL);
    gtk_widget_add_css_class(title, "dim-label");
    gtk_widget_add_css_class(button, "figure");
    gtk_grid_attach(self->figures, title, 0, i, 1, 1);
    gtk_grid_attach(self->figures, button, 1, i, 1, 1);
    BURIN_FOLLOW(button, "clicked", on_figure_clicked, self);
    self->figure_buttons[i] = GTK_BUTTON(button);
  }
}
