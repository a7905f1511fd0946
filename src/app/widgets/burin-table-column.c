/* The properties by which a template declares a column. */
#include "app/widgets/burin-table-column.h"

enum { PROP_TITLE = 1, PROP_CHARS, PROP_NUMERIC };

G_DEFINE_FINAL_TYPE(BurinTableColumn, burin_table_column, G_TYPE_OBJECT)

static void
burin_table_column_set_property(GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  BurinTableColumn *self = BURIN_TABLE_COLUMN(object);

  switch (id) {
  case PROP_TITLE:
    self->title = g_value_dup_string(value);
    break;
  case PROP_CHARS:
    self->chars = g_value_get_int(value);
    break;
  case PROP_NUMERIC:
    self->numeric = g_value_get_boolean(value);
    break;
  default:
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, pspec);
  }
}

static void
burin_table_column_finalize(GObject *object)
{
  g_free(BURIN_TABLE_COLUMN(object)->title);
  G_OBJECT_CLASS(burin_table_column_parent_class)->finalize(object);
}

static void
burin_table_column_class_init(BurinTableColumnClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;

  object_class->set_property = burin_table_column_set_property;
  object_class->finalize = burin_table_column_finalize;
  g_object_class_install_property(object_class, PROP_TITLE,
                                  g_param_spec_string("title", NULL, NULL, NULL, flags));
  g_object_class_install_property(object_class, PROP_CHARS,
                                  g_param_spec_int("chars", NULL, NULL, 0, G_MAXINT, 0, flags));
  g_object_class_install_property(object_class, PROP_NUMERIC,
                                  g_param_spec_boolean("numeric", NULL, NULL, FALSE, flags));
}

static void
burin_table_column_init(BurinTableColumn *self)
{
}
