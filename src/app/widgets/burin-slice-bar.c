/* Builds the drop-downs and spin buttons for a slice's axes, and keeps them in step with it. */
#include "app/widgets/burin-slice-bar.h"

#include "app/widgets/burin-widgets.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define MOST_LABEL_CHARS 14

struct _BurinSliceBar {
  GtkBox parent_instance;
  BurinSlice *slice;
  const BurinAxisLabels *labels;
  char *shape; /* that the lists of axes were made for */
  GtkWidget *axes_box;
  GtkDropDown *axes[2];
  GtkWidget *holders[BURIN_MAX_RANK]; /* a title, a spin button and a label; made on need */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(BurinSliceBar, burin_slice_bar, GTK_TYPE_BOX)

static GtkSpinButton *
get_spin(BurinSliceBar *self, int axis)
{
  return GTK_SPIN_BUTTON(
      gtk_widget_get_next_sibling(gtk_widget_get_first_child(self->holders[axis])));
}

static void
on_changed(GObject *source, BurinSliceBar *self)
{
  if (self->is_updating || self->slice == NULL)
    return;
  for (int axis = 0; axis < self->slice->tensor->rank; axis++)
    if (source == G_OBJECT(get_spin(self, axis)))
      self->slice->index[axis] = (gint64)gtk_spin_button_get_value(get_spin(self, axis));
  for (int direction = 0; direction < 2; direction++)
    if (source == G_OBJECT(self->axes[direction]))
      burin_slice_set_axis(self->slice, direction,
                           (int)gtk_drop_down_get_selected(self->axes[direction]) - 1);
  burin_slice_bar_show(self, self->slice);
  g_signal_emit_by_name(self, "changed");
}

static void
on_axis_chosen(GObject *source, GParamSpec *pspec, BurinSliceBar *self)
{
  on_changed(source, self);
}

static void
add_holder(BurinSliceBar *self, int axis)
{
  g_autofree char *label = g_strdup_printf(_("Axis %d"), axis);
  g_autofree char *name = g_strdup_printf("axis-%d", axis);
  GtkWidget *spin = gtk_spin_button_new_with_range(0, 1, 1);

  gtk_widget_set_name(spin, name);
  burin_set_accessible_name(spin, label);
  g_signal_connect_object(spin, "value-changed", G_CALLBACK(on_changed), self, 0);
  self->holders[axis] = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  gtk_box_append(GTK_BOX(self->holders[axis]), gtk_label_new(label));
  gtk_box_append(GTK_BOX(self->holders[axis]), spin);
  gtk_box_append(GTK_BOX(self->holders[axis]),
                 g_object_new(GTK_TYPE_LABEL, "name", "index-label", NULL));
  gtk_box_append(GTK_BOX(self), self->holders[axis]);
}

static void
list_axes(BurinSliceBar *self, const BurinTensor *tensor)
{
  g_autofree char *shape = burin_dims_to_string(tensor->rank, tensor->dims);

  if (g_strcmp0(shape, self->shape) == 0)
    return;
  g_free(self->shape);
  self->shape = g_steal_pointer(&shape);

  g_autoptr(GtkStringList) names = gtk_string_list_new((const char *[]){_("none"), NULL});

  for (int axis = 0; axis < tensor->rank; axis++) {
    gtk_string_list_take(names,
                         g_strdup_printf("%d (%" G_GINT64_FORMAT ")", axis, tensor->dims[axis]));
    if (self->holders[axis] == NULL)
      add_holder(self, axis);
    gtk_spin_button_set_range(get_spin(self, axis), 0, (double)MAX(tensor->dims[axis] - 1, 0));
  }
  for (int direction = 0; direction < 2; direction++)
    gtk_drop_down_set_model(self->axes[direction], G_LIST_MODEL(names));
}

static void
show_index(BurinSliceBar *self, int axis)
{
  BurinSlice place = *self->slice;
  GtkWidget *label = gtk_widget_get_last_child(self->holders[axis]);

  for (int direction = 0; direction < 2; direction++)
    if (place.axes[direction] >= 0)
      place.index[place.axes[direction]] = -1;

  g_autofree char *name = burin_axis_labels_dup(self->labels, place.index, axis);
  g_autofree char *shown = burin_text_for_display(name != NULL ? name : "", MOST_LABEL_CHARS);

  gtk_spin_button_set_value(get_spin(self, axis), (double)place.index[axis]);
  gtk_label_set_text(GTK_LABEL(label), shown);
  gtk_widget_set_visible(label, name != NULL);
}

void
burin_slice_bar_set_labels(BurinSliceBar *self, const BurinAxisLabels *labels)
{
  self->labels = labels;
}

void
burin_slice_bar_show(BurinSliceBar *self, BurinSlice *slice)
{
  self->slice = slice != NULL && slice->tensor != NULL ? slice : NULL;

  int rank = self->slice != NULL ? slice->tensor->rank : 0;

  self->is_updating = TRUE;
  gtk_widget_set_visible(self->axes_box, rank > 1);
  if (rank > 0) {
    list_axes(self, slice->tensor);
    for (int direction = 0; direction < 2; direction++)
      gtk_drop_down_set_selected(self->axes[direction], slice->axes[direction] + 1);
  }
  for (int axis = 0; axis < BURIN_MAX_RANK && self->holders[axis] != NULL; axis++) {
    gboolean is_held = axis < rank && slice->tensor->dims[axis] > 1 &&
                       axis != slice->axes[BURIN_DOWN] && axis != slice->axes[BURIN_ACROSS];
    gtk_widget_set_visible(self->holders[axis], is_held);
    if (is_held)
      show_index(self, axis);
  }
  self->is_updating = FALSE;
}

static void
burin_slice_bar_finalize(GObject *object)
{
  g_free(BURIN_SLICE_BAR(object)->shape);
  G_OBJECT_CLASS(burin_slice_bar_parent_class)->finalize(object);
}

static void
burin_slice_bar_class_init(BurinSliceBarClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_slice_bar_finalize;
  g_signal_new("changed", BURIN_TYPE_SLICE_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
}

static void
burin_slice_bar_init(BurinSliceBar *self)
{
  const char *const labels[] = {_("Rows"), _("Columns")}, *const names[] = {"row-axis",
                                                                            "column-axis"};

  gtk_box_set_spacing(GTK_BOX(self), 10);
  self->axes_box = g_object_new(GTK_TYPE_BOX, "spacing", 4, "visible", FALSE, NULL);
  gtk_box_append(GTK_BOX(self), self->axes_box);
  for (int direction = 0; direction < 2; direction++) {
    self->axes[direction] = g_object_new(GTK_TYPE_DROP_DOWN, "name", names[direction], NULL);
    burin_set_accessible_name(self->axes[direction], labels[direction]);
    g_signal_connect_object(self->axes[direction], "notify::selected", G_CALLBACK(on_axis_chosen),
                            self, 0);
    gtk_box_append(GTK_BOX(self->axes_box), g_object_new(GTK_TYPE_LABEL, "label", labels[direction],
                                                         "margin-start", 4, NULL));
    gtk_box_append(GTK_BOX(self->axes_box), GTK_WIDGET(self->axes[direction]));
  }
}
