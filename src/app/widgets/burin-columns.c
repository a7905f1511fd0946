/* Chooses which columns fit, and lays them out under their buttons. */
#include "app/widgets/burin-columns.h"

#include "app/widgets/burin-widgets.h"

enum { PROP_TITLE = 1 };

struct _BurinColumn {
  AdwBin parent_instance;

  GtkWidget *button; /* in the switcher, which holds it too */
};

G_DEFINE_FINAL_TYPE(BurinColumn, burin_column, ADW_TYPE_BIN)

static void
burin_column_set_property(GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gtk_button_set_label(GTK_BUTTON(BURIN_COLUMN(object)->button), g_value_get_string(value));
  burin_set_accessible_name(object, g_value_get_string(value));
}

static void
burin_column_finalize(GObject *object)
{
  g_object_unref(BURIN_COLUMN(object)->button);
  G_OBJECT_CLASS(burin_column_parent_class)->finalize(object);
}

static void
burin_column_class_init(BurinColumnClass *klass)
{
  G_OBJECT_CLASS(klass)->set_property = burin_column_set_property;
  G_OBJECT_CLASS(klass)->finalize = burin_column_finalize;
  g_object_class_install_property(
      G_OBJECT_CLASS(klass), PROP_TITLE,
      g_param_spec_string("title", NULL, NULL, "", G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "column");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
burin_column_init(BurinColumn *self)
{
  self->button = g_object_ref_sink(g_object_new(GTK_TYPE_TOGGLE_BUTTON, "has-frame", FALSE, NULL));
  g_object_bind_property(self, "visible", self->button, "visible", G_BINDING_DEFAULT);
}

struct _BurinColumns {
  GtkWidget parent_instance;

  GtkWidget *switcher;
  GList *recent; /* all the columns; the one that was last asked for comes first */
  gboolean was_asked;
};

static void burin_columns_init_buildable(GtkBuildableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE(BurinColumns, burin_columns, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_BUILDABLE,
                                                    burin_columns_init_buildable))

static int
measure_least(GtkWidget *widget, GtkOrientation orientation, int for_size)
{
  int least;

  gtk_widget_measure(widget, orientation, for_size, &least, NULL, NULL, NULL);
  return least;
}

static gboolean
expands(GtkWidget *column)
{
  return gtk_widget_get_hexpand_set(column) && gtk_widget_get_hexpand(column);
}

/* Returns the width that is left. */
static int
choose_columns(BurinColumns *self, int width, GPtrArray *chosen)
{
  enum { ASKED_FOR, EXPANDING, OTHER, N_RANKS };

  for (int rank = 0; rank < N_RANKS; rank++)
    for (GList *link = self->recent; link != NULL; link = link->next) {
      GtkWidget *column = link->data;
      int own_rank = link == self->recent && self->was_asked ? ASKED_FOR
                     : expands(column)                       ? EXPANDING
                                                             : OTHER;

      if (own_rank != rank || !gtk_widget_get_visible(column))
        continue;

      int least = measure_least(column, GTK_ORIENTATION_HORIZONTAL, -1);

      if (chosen->len == 0 || least <= width) {
        g_ptr_array_add(chosen, column);
        width -= least;
      }
    }
  return MAX(width, 0);
}

/* Returns the height that it takes. */
static int
place_switcher(BurinColumns *self, GPtrArray *chosen, int width)
{
  gboolean is_needed = FALSE;

  for (GList *link = self->recent; link != NULL; link = link->next) {
    gboolean is_chosen = g_ptr_array_find(chosen, link->data, NULL);

    gtk_widget_set_child_visible(link->data, is_chosen);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(BURIN_COLUMN(link->data)->button), is_chosen);
    is_needed |= !is_chosen && gtk_widget_get_visible(link->data);
  }
  gtk_widget_set_child_visible(self->switcher, is_needed);
  if (!is_needed)
    return 0;

  int height = measure_least(self->switcher, GTK_ORIENTATION_VERTICAL, -1);

  gtk_widget_allocate(self->switcher, width, height, -1, NULL);
  return height;
}

static void
burin_columns_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  BurinColumns *self = BURIN_COLUMNS(widget);
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  int spare = choose_columns(self, width, chosen);
  int top = place_switcher(self, chosen, width);
  int n_expanding = 0;
  int x = 0;

  for (guint i = 0; i < chosen->len; i++)
    n_expanding += expands(chosen->pdata[i]);
  for (GtkWidget *column = gtk_widget_get_next_sibling(self->switcher); column != NULL;
       column = gtk_widget_get_next_sibling(column)) {
    if (!g_ptr_array_find(chosen, column, NULL))
      continue;

    int share = n_expanding == 0  ? spare / (int)chosen->len
                : expands(column) ? spare / n_expanding
                                  : 0;
    int own = measure_least(column, GTK_ORIENTATION_HORIZONTAL, -1) + share;
    int least_height = measure_least(column, GTK_ORIENTATION_VERTICAL, own);

    gtk_widget_size_allocate(column, &(GtkAllocation){x, top, own, MAX(height - top, least_height)},
                             -1);
    x += own;
  }
}

static void
burin_columns_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *least,
                      int *natural, int *least_baseline, int *natural_baseline)
{
  BurinColumns *self = BURIN_COLUMNS(widget);
  int switcher = measure_least(self->switcher, orientation, -1);
  int largest = 0;

  for (GList *link = self->recent; link != NULL; link = link->next)
    largest = MAX(largest, measure_least(link->data, orientation, -1));
  *least = orientation == GTK_ORIENTATION_VERTICAL ? switcher + largest : MAX(switcher, largest);
  *natural = *least;
}

static void
bring_up(BurinColumn *column)
{
  BurinColumns *self = BURIN_COLUMNS(gtk_widget_get_parent(GTK_WIDGET(column)));

  self->recent = g_list_prepend(g_list_remove(self->recent, column), column);
  self->was_asked = TRUE;
  /* At once, so that it can take the focus. */
  gtk_widget_set_child_visible(GTK_WIDGET(column), TRUE);
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

void
burin_columns_reveal(GtkWidget *widget)
{
  for (; widget != NULL; widget = gtk_widget_get_parent(widget))
    if (BURIN_IS_COLUMN(widget))
      bring_up(BURIN_COLUMN(widget));
}

void
burin_columns_add(BurinColumns *self, BurinColumn *column)
{
  self->recent = g_list_append(self->recent, column);
  gtk_widget_set_parent(GTK_WIDGET(column), GTK_WIDGET(self));
  gtk_box_append(GTK_BOX(self->switcher), column->button);
  BURIN_FOLLOW(column->button, "clicked", bring_up, column);
}

static void
burin_columns_add_child(GtkBuildable *self, GtkBuilder *builder, GObject *child, const char *type)
{
  burin_columns_add(BURIN_COLUMNS(self), BURIN_COLUMN(child));
}

static void
burin_columns_init_buildable(GtkBuildableIface *iface)
{
  iface->add_child = burin_columns_add_child;
}

static void
burin_columns_dispose(GObject *object)
{
  BurinColumns *self = BURIN_COLUMNS(object);

  g_clear_list(&self->recent, (GDestroyNotify)gtk_widget_unparent);
  g_clear_pointer(&self->switcher, gtk_widget_unparent);
  G_OBJECT_CLASS(burin_columns_parent_class)->dispose(object);
}

static void
burin_columns_class_init(BurinColumnsClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_columns_dispose;
  GTK_WIDGET_CLASS(klass)->measure = burin_columns_measure;
  GTK_WIDGET_CLASS(klass)->size_allocate = burin_columns_size_allocate;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
burin_columns_init(BurinColumns *self)
{
  self->switcher = g_object_new(GTK_TYPE_BOX, "spacing", 2, "css-classes",
                                (const char *[]){"strip", "above", NULL}, NULL);
  gtk_widget_set_parent(self->switcher, GTK_WIDGET(self));
  gtk_widget_set_child_visible(self->switcher, FALSE);
  g_object_set(self, "hexpand", TRUE, "vexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
}
