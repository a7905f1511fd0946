/* What a template says of one column of a BurinTable, in the properties that match these fields. */
#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

#define BURIN_TYPE_TABLE_COLUMN (burin_table_column_get_type())
G_DECLARE_FINAL_TYPE(BurinTableColumn, burin_table_column, BURIN, TABLE_COLUMN, GObject)

struct _BurinTableColumn {
  GObject parent_instance;

  char *title;      /* NULL in a plain list */
  int chars;        /* its width; 0 shares the room that is left */
  gboolean numeric; /* aligned to the end */
};

G_END_DECLS
