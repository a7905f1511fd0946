/* Spells a command under a dialog. */
#include "app/editing/burin-script-line.h"

#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

#define MAX_SCRIPT_BYTES 600
#define MAX_LINES 3

struct _BurinScriptLine {
  GtkBox parent_instance;

  GtkLabel *script;
};

G_DEFINE_FINAL_TYPE(BurinScriptLine, burin_script_line, GTK_TYPE_BOX)

void
burin_script_line_show(BurinScriptLine *self, BurinDocument *document, BurinCommand *command)
{
  BurinModel *model = burin_document_get_model(document);
  BurinModel *own = command != NULL ? burin_command_get_model(command) : NULL;
  g_autofree char *script = NULL;

  /* After a reload its objects are of another model. Such a command is refused when it is run. */
  if (command != NULL && (own == NULL || own == model))
    script = burin_command_dup_script(command, model, MAX_SCRIPT_BYTES, NULL);
  burin_label_set_plain(self->script, script != NULL ? script : "");
}

static void
burin_script_line_class_init(BurinScriptLineClass *klass)
{
}

static void
burin_script_line_init(BurinScriptLine *self)
{
  GtkWidget *caption = burin_label_new(_("Script"), "dim-label");

  self->script = GTK_LABEL(burin_label_new("", "monospace"));
  g_object_set(self->script, "name", "script-line", "selectable", TRUE, "hexpand", TRUE, "lines",
               MAX_LINES, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
  g_object_set(caption, "wrap", FALSE, "valign", GTK_ALIGN_START, NULL);
  gtk_box_set_spacing(GTK_BOX(self), 12);
  gtk_box_append(GTK_BOX(self), caption);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->script));
  gtk_widget_add_css_class(GTK_WIDGET(self), "script-line");
}
