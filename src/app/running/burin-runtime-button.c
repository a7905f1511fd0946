/* The runtime chooser of the panels that run the model. */
#include "app/running/burin-runtime-button.h"

#include "app/running/burin-runtime-dialog.h"
#include "document/burin-document-run.h"
#include "run/runtimes/burin-tokenizer.h"

#include <glib/gi18n-lib.h>

#define MOST_CHARS_SHOWN 36

struct _BurinRuntimeButton {
  BurinPanel parent_instance;

  GtkWidget *button;
  GtkLabel *label;
};

G_DEFINE_FINAL_TYPE(BurinRuntimeButton, burin_runtime_button, BURIN_TYPE_PANEL)

static void
on_chosen(BurinDocument *document, BurinRuntimeChoice *choice)
{
  burin_document_run_set_runtime(burin_document_get_run(document), choice);
}

void
burin_choose_document_runtime(GtkWidget *widget, BurinDocument *document)
{
  GtkWindow *dialog =
      burin_runtime_dialog_new(widget, _("Runtime"), _("Use"),
                               burin_document_run_get_runtime(burin_document_get_run(document)));

  BURIN_FOLLOW(dialog, "chosen", on_chosen, document);
  gtk_window_present(dialog);
}

static void
on_clicked(BurinRuntimeButton *self)
{
  burin_choose_document_runtime(GTK_WIDGET(self), burin_panel_get_document(self));
}

static void
update(BurinRuntimeButton *self, BurinDocumentRun *run)
{
  g_autofree char *label = burin_runtime_choice_dup_label(burin_document_run_get_runtime(run));
  g_autofree char *spoken = g_strdup_printf(_("Runtime: %s"), label);

  burin_tokenizer_follow_runtime(burin_document_run_get_runtime(run));
  if (g_str_equal(spoken, gtk_label_get_text(self->label)))
    return;
  burin_label_set_plain(self->label, spoken);
  gtk_widget_set_tooltip_text(self->button, spoken);
  burin_set_accessible_name(self->button, spoken);
}

static void
burin_runtime_button_constructed(GObject *object)
{
  BurinRuntimeButton *self = BURIN_RUNTIME_BUTTON(object);
  BurinDocumentRun *run = burin_document_get_run(burin_panel_get_document(self));

  G_OBJECT_CLASS(burin_runtime_button_parent_class)->constructed(object);
  BURIN_FOLLOW(run, "changed", update, self);
  update(self, run);
}

static void
burin_runtime_button_class_init(BurinRuntimeButtonClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_runtime_button_constructed;
}

static void
burin_runtime_button_init(BurinRuntimeButton *self)
{
  GtkBox *content = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));

  self->label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars",
                             MOST_CHARS_SHOWN, NULL);
  gtk_box_append(content, GTK_WIDGET(self->label));
  gtk_box_append(content, gtk_image_new_from_icon_name("pan-down-symbolic"));
  self->button =
      g_object_new(GTK_TYPE_BUTTON, "name", "runtime", "has-frame", FALSE, "child", content, NULL);
  BURIN_FOLLOW(self->button, "clicked", on_clicked, self);
  gtk_box_append(GTK_BOX(self), self->button);
}
