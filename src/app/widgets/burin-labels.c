/* Makes any bytes fit to show in a label. */
#include "app/widgets/burin-labels.h"

#define MAX_LABEL_BYTES 4000

char *
burin_dup_shortened(const char *text, gsize limit)
{
  g_autofree char *valid = g_utf8_make_valid(text, strnlen(text, limit));

  return g_strconcat(valid, strnlen(text, limit + 1) > limit ? "…" : "", NULL);
}

GtkWidget *
burin_label_new(const char *text, const char *css_class)
{
  g_autofree char *shown = burin_dup_shortened(text, MAX_LABEL_BYTES);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "wrap", TRUE,
                                  "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

  /* A hyphen at a break would read as part of a name. */
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  gtk_label_set_attributes(GTK_LABEL(label), attributes);
  if (css_class != NULL)
    gtk_widget_add_css_class(label, css_class);
  return label;
}

void
burin_label_set_plain(GtkLabel *label, const char *text)
{
  g_autofree char *shown = burin_dup_shortened(text, MAX_LABEL_BYTES);

  gtk_label_set_text(label, shown);
}
