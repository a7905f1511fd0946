/* Lists the steps of the history, jumps to the one that is picked, and runs typed commands. */
#include "app/panels/burin-history-panel.h"

#include "app/editing/burin-submit.h"
#include "app/widgets/burin-table.h"

#include <glib/gi18n-lib.h>

#define MAX_SHOWN_BYTES 600

enum { COLUMN_COMMAND, COLUMN_STATE };

struct _BurinHistoryPanel {
  BurinPanel parent_instance;

  GtkEditable *entry;
  BurinTable *table; /* its records are positions in the history */
};

G_DEFINE_FINAL_TYPE(BurinHistoryPanel, burin_history_panel, BURIN_TYPE_PANEL)

static BurinModel *
get_model(BurinHistoryPanel *self)
{
  return burin_document_get_model(burin_panel_get_document(self));
}

static void
describe_step(gpointer record, BurinRowContent *content, gpointer self)
{
  BurinModel *model = get_model(self);
  guint position = GPOINTER_TO_UINT(record);

  if (position > burin_model_get_n_steps(model))
    return;
  content->icon = position == burin_model_get_position(model) ? "go-next-symbolic" : NULL;
  content->faint = position > burin_model_get_position(model);
  if ((int)position == burin_model_get_saved_position(model))
    content->cells[COLUMN_STATE] = g_strdup(_("saved"));
  else if (content->faint)
    content->cells[COLUMN_STATE] = g_strdup(_("undone"));
  if (position == 0) {
    content->cells[COLUMN_COMMAND] = g_strdup(_("As opened"));
    return;
  }
  content->tooltip =
      g_strchomp(g_strndup(burin_model_get_step(model, position - 1), MAX_SHOWN_BYTES));

  GString *line = g_string_new(content->tooltip);

  g_string_replace(line, "\n", "; ", 0);
  content->cells[COLUMN_COMMAND] = g_string_free(line, FALSE);
}

static void
refresh(BurinHistoryPanel *self)
{
  BurinModel *model = get_model(self);
  g_autoptr(GPtrArray) positions = g_ptr_array_new();

  for (guint position = 0; position <= burin_model_get_n_steps(model); position++)
    g_ptr_array_add(positions, GUINT_TO_POINTER(position));
  burin_table_set_records(self->table, positions);
  gtk_widget_set_visible(GTK_WIDGET(self->table), positions->len > 1);
  burin_table_select(self->table, (int)burin_model_get_position(model));
}

static void
on_picked(BurinHistoryPanel *self, gpointer position)
{
  burin_document_jump(burin_panel_get_document(self), GPOINTER_TO_UINT(position));
}

/* The panel has no room for a refusal, so the page shows it. */
static gboolean
on_answer(gpointer self, const GError *error)
{
  return FALSE;
}

static void
on_command(BurinHistoryPanel *self)
{
  g_autoptr(BurinCommand) command = burin_command_new_script(gtk_editable_get_text(self->entry));

  burin_submit_typed(burin_panel_get_document(self), self, self->entry, command, on_answer);
}

static void
burin_history_panel_constructed(GObject *object)
{
  BurinHistoryPanel *self = BURIN_HISTORY_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_history_panel_parent_class)->constructed(object);
  BURIN_FOLLOW(document, "state-changed", refresh, self);
  refresh(self);
}

static void
burin_history_panel_class_init(BurinHistoryPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_history_panel_constructed;
  BURIN_SET_TEMPLATE(klass, "panels/history-panel.ui");
  BURIN_BIND(klass, BurinHistoryPanel, entry);
  BURIN_BIND(klass, BurinHistoryPanel, table);
  BURIN_BIND_CALLBACK(klass, on_picked);
  BURIN_BIND_CALLBACK(klass, on_command);
}

static void
burin_history_panel_init(BurinHistoryPanel *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->table, describe_step, NULL, self);
}
