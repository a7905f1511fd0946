/* Joins names into a quoted list, and cuts a long one short. */
#include "edit/files/burin-name-list.h"

#include "base/burin-text.h"

#include <glib/gi18n-lib.h>

char *
burin_names_dup_list(GPtrArray *names, guint limit)
{
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < MIN(names->len, limit); i++) {
    g_autofree char *name = burin_printable(names->pdata[i]);
    g_string_append(list, i > 0 ? ", " : "");
    g_string_append_printf(list, _("“%s”"), name);
  }
  if (names->len > limit) {
    guint rest = names->len - limit;
    g_string_append_c(list, ' ');
    g_string_append_printf(list, ngettext("and %u more", "and %u more", rest), rest);
  }
  return g_string_free(list, FALSE);
}

char *
burin_values_dup_name_list(GPtrArray *values, guint limit)
{
  g_autoptr(GPtrArray) names = g_ptr_array_sized_new(values->len);
  for (guint i = 0; i < values->len; i++)
    g_ptr_array_add(names, (gpointer)burin_value_get_name(values->pdata[i]));
  return burin_names_dup_list(names, limit);
}
