/* The edits as commands: a way to any earlier state, and a script. */
#include "app/shell/burin-page-editing.h"
#include "app/widgets/burin-rows.h"
#include "app/editing/burin-script.h"
#include "edit/commands/burin-edit.h"
#include "io/burin-output-file.h"

#include <glib/gi18n-lib.h>

#define MAX_SHOWN_BYTES 600

static BurinModel *
get_model(BurinPage *page)
{
  return burin_document_get_model(burin_page_get_document(page));
}

static void
fill_row(gpointer page, guint position, BurinRowContent *content)
{
  BurinModel *model = get_model(page);

  if (position > burin_model_get_n_steps(model))
    return;
  content->icon = position == burin_model_get_position(model) ? "go-next-symbolic" : NULL;
  content->faint = position > burin_model_get_position(model);
  content->cells[1] = g_strdup((int)position == burin_model_get_saved_position(model) ? _("saved")
                               : content->faint                                       ? _("undone")
                                                                                      : "");
  if (position == 0) {
    content->cells[0] = g_strdup(_("As opened"));
    return;
  }
  content->tooltip =
      g_strchomp(g_strndup(burin_model_get_step(model, position - 1), MAX_SHOWN_BYTES));

  GString *line = g_string_new(content->tooltip);

  g_string_replace(line, "\n", "; ", 0);
  content->cells[0] = g_string_free(line, FALSE);
}

static void
jump(BurinPage *page, guint position)
{
  burin_model_jump(get_model(page), position);
}

static void
update_rows(BurinDocument *document, BurinRows *rows)
{
  BurinModel *model = burin_document_get_model(document);

  burin_rows_set_count(rows, burin_model_get_n_steps(model) + 1);
  burin_rows_select(rows, burin_model_get_position(model));
}

static void
on_command(GtkEditable *entry, BurinPage *page)
{
  g_autofree char *blank = burin_script_new("%*");
  g_autofree char *script = burin_script_fill(blank, BURIN_WORDS(gtk_editable_get_text(entry)));
  g_autoptr(GError) error = NULL;

  if (burin_script_run(page, script, &error))
    gtk_editable_set_text(entry, "");
  else
    burin_script_show_refusal(page, error);
}

static GtkWidget *
make_panel(BurinPage *page, gpointer data)
{
  static const BurinColumn columns[] = {{0}, {12, TRUE}};
  BurinRows *rows = burin_rows_new(_("History"), columns, G_N_ELEMENTS(columns), fill_row, page);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0),
            *strip = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *entry =
      g_object_new(GTK_TYPE_ENTRY, "name", "command", "hexpand", TRUE, "placeholder-text",
                   _("Type an edit command, such as: rename OLD NEW"), NULL);

  gtk_widget_set_name(GTK_WIDGET(rows), "history");
  gtk_widget_set_css_classes(strip, (const char *[]){"strip", "above", NULL});
  burin_set_accessible_name(entry, _("Edit command"));
  gtk_box_append(GTK_BOX(strip), entry);
  gtk_box_append(GTK_BOX(strip), g_object_new(GTK_TYPE_BUTTON, "label", _("Save as Script…"),
                                              "action-name", "edit.save-script", NULL));
  gtk_box_append(GTK_BOX(strip), g_object_new(GTK_TYPE_BUTTON, "label", _("Replay a Script…"),
                                              "action-name", "edit.replay-script", NULL));
  gtk_box_append(GTK_BOX(box), strip);
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(rows));
  g_signal_connect(entry, "activate", G_CALLBACK(on_command), page);
  g_signal_connect_swapped(rows, "picked", G_CALLBACK(jump), page);
  g_signal_connect_object(burin_page_get_document(page), "state-changed", G_CALLBACK(update_rows),
                          rows, 0);
  update_rows(burin_page_get_document(page), rows);
  return box;
}

static void
save_script(GtkWidget *page, const char *path, gpointer data)
{
  g_autofree char *script = burin_edit_dup_script(get_model(BURIN_PAGE(page)), 0);
  g_autoptr(GError) error = NULL;

  if (!burin_write_file(path, script, strlen(script), &error))
    burin_show_error(page, _("The Script Was Not Saved"), error->message);
}

static void
on_save_script(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  g_autofree char *name = burin_page_dup_suggested_path(page, "-edits.txt");

  burin_choose_file(page, _("Save as Script"), NULL, name, save_script, NULL, NULL);
}

static void
replay_script(GtkWidget *page, const char *path, gpointer data)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;

  if (!burin_edit_apply_file(get_model(BURIN_PAGE(page)), path,
                             &(BurinScriptOptions){.notices = notices}, &error))
    burin_show_error(page, _("Nothing Was Changed"), error->message);
  for (guint i = 0; error == NULL && i < notices->len; i++)
    burin_document_toast(burin_page_get_document(BURIN_PAGE(page)), "%s",
                         (char *)notices->pdata[i]);
}

static void
on_replay_script(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_choose_file(page, _("Replay a Script"), NULL, NULL, replay_script, NULL, NULL);
}

void
burin_history_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {{"save-script", on_save_script},
                                         {"replay-script", on_replay_script}};
  static const BurinActionInfo infos[] = {{"page.panel::history", N_("History"), "<Control>h"},
                                          {"edit.save-script", N_("Save as Script…")},
                                          {"edit.replay-script", N_("Replay a Script…")}};

  burin_actions_describe(N_("Panels"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(page, "edit", entries, G_N_ELEMENTS(entries), page);
  burin_page_add_panel(page, "history", _("History"), make_panel, NULL);

  g_autoptr(GMenu) section = burin_menu_new("edit.replay-script edit.save-script", FALSE);

  burin_page_add_menu_section(page, G_MENU_MODEL(section));
}
