/* A window that narrows a list of choices as the user types, best matches first. */
#include "app/widgets/burin-picker.h"

#include "app/widgets/burin-table.h"
#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

#define PAGE_ROWS 10

typedef enum { MATCH_WHOLE, MATCH_START, MATCH_TITLE, MATCH_NOTE, MATCH_NONE } MatchRank;

typedef struct {
  const char *key, *title, *note, *side;
  gboolean is_dim;
} PickerChoice;

struct _BurinPicker {
  AdwWindow parent_instance;

  GArray *choices;    /* PickerChoice */
  PickerChoice typed; /* what was typed, where that may be chosen too */
  GStringChunk *text;
  const char *pattern, *text_note;
  GtkWidget *entry;
  BurinTable *rows;
};

G_DEFINE_FINAL_TYPE(BurinPicker, burin_picker, ADW_TYPE_WINDOW)

static void
describe_choice(gpointer record, BurinRowContent *content, gpointer user_data)
{
  const PickerChoice *choice = record;

  content->cells[0] = g_strdup(choice->title);
  content->note = g_strdup(choice->note);
  content->cells[1] = g_strdup(choice->side);
  content->faint = choice->is_dim;
}

static MatchRank
match(const PickerChoice *choice, const char *query)
{
  if (query[0] == '\0')
    return MATCH_START;

  g_autofree char *title = g_utf8_casefold(choice->title, -1);
  g_autofree char *all = g_strjoin(" ", choice->title, choice->note, choice->side, NULL);

  if (g_str_has_prefix(title, query))
    return g_str_equal(title, query) ? MATCH_WHOLE : MATCH_START;
  if (strstr(title, query) != NULL)
    return MATCH_TITLE;
  return g_str_match_string(query, all, TRUE) ? MATCH_NOTE : MATCH_NONE;
}

/* The focus stays in the entry, so its name has to tell a screen reader of the choice. */
static void
announce_highlight(BurinPicker *self)
{
  const PickerChoice *choice = burin_table_get_selected_record(self->rows);
  g_autofree char *spoken = g_strjoin(": ", gtk_window_get_title(GTK_WINDOW(self)),
                                      choice != NULL ? choice->title : _("Nothing matches"), NULL);

  burin_set_accessible_name(self->entry, spoken);
  g_signal_emit_by_name(self, "highlighted", choice != NULL ? choice->key : NULL);
}

static void
narrow(BurinPicker *self)
{
  g_autofree char *typed = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry))));
  g_autofree char *query = g_utf8_casefold(typed, -1);
  g_autofree MatchRank *matches = g_new(MatchRank, self->choices->len + 1);
  g_autoptr(GPtrArray) shown = g_ptr_array_new();

  for (guint i = 0; i < self->choices->len; i++)
    matches[i] = match(&g_array_index(self->choices, PickerChoice, i), query);
  /* Whoever types a whole title means that one, even if it cannot be used now. */
  for (int is_dim = FALSE; is_dim <= TRUE; is_dim++)
    for (MatchRank rank = 0; rank < MATCH_NONE; rank++)
      for (guint i = 0; i < self->choices->len; i++)
        if (matches[i] == rank &&
            is_dim == (rank != MATCH_WHOLE && g_array_index(self->choices, PickerChoice, i).is_dim))
          g_ptr_array_add(shown, &g_array_index(self->choices, PickerChoice, i));
  if (self->pattern != NULL && g_regex_match_simple(self->pattern, typed, 0, 0)) {
    const char *key = g_string_chunk_insert_const(self->text, typed);

    self->typed = (PickerChoice){.key = key, .title = key, .note = self->text_note, .side = ""};
    g_ptr_array_add(shown, &self->typed);
  }
  burin_table_set_records(self->rows, shown);
  burin_table_select(self->rows, 0);
  announce_highlight(self);
}

static void
choose(BurinPicker *self, const PickerChoice *choice)
{
  if (choice == NULL)
    return;
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  gtk_window_set_transient_for(GTK_WINDOW(self), NULL);
  g_object_ref(self);
  g_signal_emit_by_name(self, "chosen", choice->key);
  gtk_window_destroy(GTK_WINDOW(self));
  g_object_unref(self);
}

static void
on_enter(BurinPicker *self)
{
  choose(self, burin_table_get_selected_record(self->rows));
}

static gboolean
on_key(BurinPicker *self, guint key)
{
  int step = (key == GDK_KEY_Down) - (key == GDK_KEY_Up) +
             PAGE_ROWS * ((key == GDK_KEY_Page_Down) - (key == GDK_KEY_Page_Up));
  int position = burin_table_get_selected(self->rows) + step;
  int count = (int)burin_table_get_count(self->rows);

  if (key == GDK_KEY_Escape)
    gtk_window_close(GTK_WINDOW(self));
  if (step != 0 && count > 0) {
    burin_table_select(self->rows, CLAMP(position, 0, count - 1));
    announce_highlight(self);
  }
  return key == GDK_KEY_Escape || step != 0;
}

BurinPicker *
burin_picker_new(GtkWidget *parent, const char *title, const char *placeholder)
{
  BurinPicker *self = g_object_new(
      BURIN_TYPE_PICKER, "title", title, "transient-for", gtk_widget_get_root(parent), "modal",
      TRUE, "destroy-with-parent", TRUE, "default-width", 820, "default-height", 440, NULL);

  burin_fit_to_parent(GTK_WINDOW(self));
  g_object_set(self->entry, "placeholder-text", placeholder, NULL);
  return self;
}

static const char *
keep(BurinPicker *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);

  return g_string_chunk_insert(self->text, valid);
}

void
burin_picker_add(BurinPicker *self, const char *key, const char *title, const char *note,
                 const char *side)
{
  PickerChoice choice = {g_string_chunk_insert(self->text, key), keep(self, title),
                         keep(self, note), keep(self, side)};

  g_array_append_val(self->choices, choice);
}

void
burin_picker_dim_last(BurinPicker *self)
{
  g_array_index(self->choices, PickerChoice, self->choices->len - 1).is_dim = TRUE;
}

void
burin_picker_set_footer(BurinPicker *self, GtkWidget *footer)
{
  gtk_box_append(GTK_BOX(adw_window_get_content(ADW_WINDOW(self))), footer);
}

void
burin_picker_allow_text(BurinPicker *self, const char *pattern, const char *note)
{
  self->pattern = keep(self, pattern);
  self->text_note = keep(self, note);
}

void
burin_picker_present(BurinPicker *self)
{
  narrow(self);
  gtk_widget_grab_focus(self->entry);
  gtk_window_present(GTK_WINDOW(self));
}

static void
burin_picker_finalize(GObject *object)
{
  BurinPicker *self = BURIN_PICKER(object);

  g_array_unref(self->choices);
  g_string_chunk_free(self->text);
  G_OBJECT_CLASS(burin_picker_parent_class)->finalize(object);
}

static void
burin_picker_class_init(BurinPickerClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_picker_finalize;
  g_signal_new("chosen", BURIN_TYPE_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_STRING);
  g_signal_new("highlighted", BURIN_TYPE_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
burin_picker_init(BurinPicker *self)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  GtkEventController *keys = gtk_event_controller_key_new();

  self->choices = g_array_new(FALSE, FALSE, sizeof(PickerChoice));
  self->text = g_string_chunk_new(4096);
  self->entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "name", "query", "margin-start", 8,
                             "margin-end", 8, "margin-top", 8, "margin-bottom", 8, NULL);
  self->rows = burin_table_new(_("Matches"));
  burin_table_add_column(self->rows, NULL, 0, FALSE);
  burin_table_add_column(self->rows, NULL, 15, TRUE);
  burin_table_bind(self->rows, describe_choice, NULL, NULL);
  burin_table_set_placeholder(self->rows, _("Nothing matches"));
  gtk_widget_set_name(GTK_WIDGET(self->rows), "choices");
  burin_table_activate_on_click(self->rows);
  gtk_box_append(GTK_BOX(box), adw_header_bar_new());
  gtk_box_append(GTK_BOX(box), self->entry);
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->rows));
  adw_window_set_content(ADW_WINDOW(self), box);
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(narrow), self);
  g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_enter), self);
  g_signal_connect_swapped(self->rows, "activated", G_CALLBACK(choose), self);
}
