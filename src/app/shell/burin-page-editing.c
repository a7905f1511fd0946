/* Puts the parts that edit into a page: the editor's actions, the inspector and the expression bar.
 */
#include "app/shell/burin-page-private.h"

#include "app/editing/burin-expression-bar.h"
#include "app/editing/burin-submit.h"
#include "app/inspector/burin-inspector.h"
#include "app/jobs/burin-job-actions.h"
#include "app/transfer/burin-transfer-actions.h"
#include "app/target/burin-target-actions.h"
#include "app/shell/burin-window.h"
#include "app/widgets/burin-columns.h"

static void
show_values(BurinPage *self)
{
  GtkWidget *editor =
      burin_find_widget(burin_page_show_panel(self, "initializers"), "weight-editor");

  burin_columns_reveal(editor);
  burin_focus_first(editor);
}

static void
write_expression(BurinPage *self)
{
  burin_page_show_view(self, "graph");
  if (adw_bin_get_child(self->expression_bin) == NULL) {
    GtkWidget *bar = burin_panel_new(BURIN_TYPE_EXPRESSION_BAR, self->document);

    BURIN_FOLLOW(bar, "dismissed", burin_page_focus_view, self);
    adw_bin_set_child(self->expression_bin, bar);
  }
  burin_expression_bar_begin(BURIN_EXPRESSION_BAR(adw_bin_get_child(self->expression_bin)));
}

/* Making a document analyses its model. */
static void
make_document_in_thread(GTask *task, gpointer source, gpointer model, GCancellable *cancellable)
{
  g_task_return_pointer(task, burin_document_new(model), g_object_unref);
}

static void
on_document_made(GObject *source, GAsyncResult *result, gpointer page)
{
  g_autoptr(BurinPage) self = page;
  g_autoptr(BurinDocument) document = g_task_propagate_pointer(G_TASK(result), NULL);
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(self));

  if (window != NULL)
    burin_window_add_document(BURIN_WINDOW(window), document);
}

static void
open_extracted(BurinPage *self, BurinModel *model)
{
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_document_made, g_object_ref(self));

  g_task_set_task_data(task, g_object_ref(model), g_object_unref);
  g_task_run_in_thread(task, make_document_in_thread);
}

static void
add_node_on_wire(BurinPage *self, guint value_id)
{
  burin_document_select(self->document, value_id);
  gtk_widget_activate_action(GTK_WIDGET(self), "edit.add-node", NULL);
}

static void
submit_dragged_edit(BurinPage *self, BurinCommand *command)
{
  burin_submit(self->document, self, command, NULL);
}

static void
add_editor(BurinPage *self)
{
  self->editor = burin_editor_new(self->document, GTK_WIDGET(self));
  burin_editor_add_job_actions(self->editor);
  burin_editor_add_transfer_actions(self->editor);
  burin_editor_add_target_actions(self->editor);
  burin_page_add_actions(self, "edit", burin_editor_get_edit_actions(self->editor));
  burin_page_add_actions(self, "compose", burin_editor_get_compose_actions(self->editor));
  BURIN_FOLLOW(self->editor, "show-values", show_values, self);
  BURIN_FOLLOW(self->editor, "write-expression", write_expression, self);
  BURIN_FOLLOW(self->editor, "extracted", open_extracted, self);
  BURIN_FOLLOW(self->canvas, "wire-dropped", add_node_on_wire, self);
  BURIN_FOLLOW(self->canvas, "edit", submit_dragged_edit, self);
}

void
burin_page_init_editing(BurinPage *self)
{
  gtk_viewport_set_child(self->inspector_viewport,
                         burin_inspector_new(self->document, self->canvas));
  add_editor(self);
}
