/* Finds a pattern as one types, marks its matches, and previews and applies their replacement. */
#include "app/patterns/burin-patterns-panel.h"

#include "app/editing/burin-edit-preview.h"
#include "app/editing/burin-submit.h"
#include "app/patterns/burin-found-matches.h"
#include "app/widgets/burin-columns.h"
#include "app/widgets/burin-table.h"
#include "edit/patterns/burin-pattern.h"

#include <glib/gi18n-lib.h>

#define TYPING_PAUSE_MS 200

struct _BurinPatternsPanel {
  BurinPanel parent_instance;

  GtkEditable *pattern;
  GtkEditable *condition;
  GtkEditable *replacement;
  GtkLabel *status;
  GtkButton *replace;
  GtkWidget *tick_all;
  GtkWidget *untick_all;
  BurinTable *table;
  BurinEditPreview *preview;

  BurinFoundMatches *found; /* NULL while they are not those of the fields and the model */
  GHashTable *unticked;     /* the set of the ids of roots */
  GHashTable *left;         /* from the id of a root to why the preview leaves its match */
  GCancellable *searching;
  guint typing_source;
};

G_DEFINE_FINAL_TYPE(BurinPatternsPanel, burin_patterns_panel, BURIN_TYPE_PANEL)

/* NULL if it is blank. */
static const char *
get_text(GtkEditable *field)
{
  const char *text = gtk_editable_get_text(field);

  return text[strspn(text, " \t")] != '\0' ? text : NULL;
}

static guint
count_matches(BurinPatternsPanel *self)
{
  return self->found != NULL ? self->found->matches->len : 0;
}

static gboolean
is_ticked(BurinPatternsPanel *self, const BurinFoundMatch *match)
{
  return !g_hash_table_contains(self->unticked, GUINT_TO_POINTER(match->root_id));
}

static void
describe_match(gpointer record, BurinRowContent *content, gpointer panel)
{
  BurinPatternsPanel *self = panel;
  const BurinFoundMatch *match = record;
  const char *reason = g_hash_table_lookup(self->left, GUINT_TO_POINTER(match->root_id));
  gboolean ticked = is_ticked(self, match);

  content->icon = ticked ? "checkbox-checked-symbolic" : "checkbox-symbolic";
  content->cells[0] = g_strdup(match->label);
  content->note = g_strdup(!ticked ? _("stays") : reason != NULL ? reason : match->bindings);
  content->tooltip = g_strjoin("\n", match->label, match->bindings, ticked ? reason : NULL, NULL);
  content->faint = !ticked || reason != NULL;
}

static void
mark_matches(BurinPatternsPanel *self)
{
  BurinDocument *document = burin_panel_get_document(self);
  g_autoptr(BurinMarks) marks =
      count_matches(self) > 0
          ? burin_marks_new(burin_model_get_n_ids(burin_document_get_model(document)))
          : NULL;

  for (guint i = 0; i < count_matches(self); i++) {
    const BurinFoundMatch *match = self->found->matches->pdata[i];

    for (guint j = 0; is_ticked(self, match) && j < match->node_ids->len; j++)
      burin_marks_add(marks, g_array_index(match->node_ids, guint, j), BURIN_MARK_FOUND);
  }
  burin_document_set_marks(document, "patterns", marks);
}

static void
on_preview_changed(BurinPatternsPanel *self)
{
  BurinDraft *draft = burin_edit_preview_get_draft(self->preview);

  g_hash_table_remove_all(self->left);
  for (guint i = 0; draft != NULL && i < draft->report->changes->len; i++) {
    const BurinPassChange *change = draft->report->changes->pdata[i];

    if (change->is_kept)
      g_hash_table_insert(self->left, GUINT_TO_POINTER(change->node_id), g_strdup(change->text));
  }
  burin_table_refresh(self->table);
  gtk_widget_set_sensitive(GTK_WIDGET(self->replace), draft != NULL && !burin_submit_is_busy(self));
  burin_edit_preview_update_button(self->preview, self->replace, _("Replace"), _("Replace Anyway"));
}

static GPtrArray *
dup_ticked_roots(BurinPatternsPanel *self)
{
  BurinModel *model = burin_document_get_model(burin_panel_get_document(self));
  GPtrArray *roots = g_ptr_array_new();

  for (guint i = 0; i < count_matches(self); i++) {
    const BurinFoundMatch *match = self->found->matches->pdata[i];

    if (is_ticked(self, match))
      g_ptr_array_add(roots, burin_model_lookup(model, match->root_id));
  }
  return roots;
}

static void
start_preview(BurinPatternsPanel *self)
{
  g_autoptr(GPtrArray) roots = dup_ticked_roots(self);

  if (roots->len == 0 || get_text(self->replacement) == NULL) {
    burin_edit_preview_show_refusal(self->preview, count_matches(self) == 0 ? ""
                                                   : roots->len == 0
                                                       ? _("No match is ticked.")
                                                       : _("Type a replacement to preview it."));
    return;
  }

  g_autoptr(BurinCommand) command =
      burin_command_new(BURIN_VERB_SUBSTITUTE, BURIN_ARG_WORD(get_text(self->pattern)),
                        BURIN_ARG_WORD(get_text(self->replacement)));

  if (get_text(self->condition) != NULL)
    burin_command_append(command, BURIN_ARG_WORD("--where"),
                         BURIN_ARG_WORD(get_text(self->condition)));
  if (roots->len < count_matches(self))
    burin_command_append(command, BURIN_ARG_WORD("--nodes"), BURIN_ARG_OBJECTS(roots));
  burin_edit_preview_start(self->preview, burin_panel_get_document(self), command);
}

/* In a narrow window the preview's column may give way to another, which stops its work. */
static void
on_preview_hidden(BurinPatternsPanel *self)
{
  if (self->found != NULL && burin_edit_preview_get_draft(self->preview) == NULL)
    start_preview(self);
}

static void
on_ticks_changed(BurinPatternsPanel *self)
{
  gtk_widget_set_sensitive(self->tick_all, count_matches(self) > 0);
  gtk_widget_set_sensitive(self->untick_all, count_matches(self) > 0);
  mark_matches(self);
  start_preview(self);
}

static void
show_status(BurinPatternsPanel *self, const char *text, gboolean is_error)
{
  burin_label_set_plain(self->status, text);
  gtk_widget_set_css_classes(GTK_WIDGET(self->status),
                             (const char *[]){is_error ? "error" : "dim-label", NULL});
}

/* Takes @found, which may be NULL. */
static void
set_found(BurinPatternsPanel *self, BurinFoundMatches *found)
{
  burin_table_select(self->table, -1);
  burin_table_set_records(self->table, found != NULL ? found->matches : NULL);
  g_clear_pointer(&self->found, burin_found_matches_free);
  self->found = found;
  on_ticks_changed(self);
}

static void
on_found(GObject *source, GAsyncResult *result, gpointer panel)
{
  g_autoptr(GError) error = NULL;
  BurinFoundMatches *found = burin_find_matches_finish(result, &error);
  BurinPatternsPanel *self = panel;

  /* It is cancelled when the panel goes away. */
  if (burin_error_is_cancellation(error))
    return;
  g_clear_object(&self->searching);
  set_found(self, found);

  guint count = count_matches(self);
  g_autofree char *counted = g_strdup_printf(ngettext("%u match", "%u matches", count), count);
  g_autofree char *text =
      found == NULL ? burin_error_dup_cause(error, NULL)
      : count == 0  ? g_strdup(found->remark)
                    : g_strjoin(". ", counted, *found->remark ? found->remark : NULL, NULL);

  show_status(self, text, found == NULL);
}

static void
forget_matches(BurinPatternsPanel *self)
{
  g_clear_handle_id(&self->typing_source, g_source_remove);
  g_cancellable_cancel(self->searching);
  g_clear_object(&self->searching);
  set_found(self, NULL);
}

static void
search(BurinPatternsPanel *self)
{
  BurinDocument *document = burin_panel_get_document(self);

  forget_matches(self);
  if (get_text(self->pattern) == NULL) {
    show_status(self, _("Type a pattern, or select the nodes of an example."), FALSE);
  } else if (gtk_widget_get_mapped(GTK_WIDGET(self)) && burin_document_is_analysed(document)) {
    self->searching = g_cancellable_new();
    burin_find_matches_async(document, get_text(self->pattern), get_text(self->condition),
                             self->searching, on_found, self);
  }
}

static gboolean
on_typing_paused(gpointer panel)
{
  BurinPatternsPanel *self = panel;

  self->typing_source = 0;
  if (self->found != NULL)
    start_preview(self);
  else
    search(self);
  return G_SOURCE_REMOVE;
}

static void
on_replacement_typed(BurinPatternsPanel *self)
{
  burin_edit_preview_show_refusal(self->preview, "");
  g_clear_handle_id(&self->typing_source, g_source_remove);
  self->typing_source = g_timeout_add(TYPING_PAUSE_MS, on_typing_paused, self);
}

/* The ticks stay with their nodes, so that mending the pattern does not undo the user's choice. */
static void
on_pattern_typed(BurinPatternsPanel *self)
{
  forget_matches(self);
  on_replacement_typed(self);
}

static void
go_to_match(BurinPatternsPanel *self, const BurinFoundMatch *match)
{
  BurinDocument *document = burin_panel_get_document(self);

  burin_document_select_many(document, (const guint *)match->node_ids->data, match->node_ids->len);
  burin_document_reveal_selection(document);
}

static void
toggle_match(BurinPatternsPanel *self, const BurinFoundMatch *match)
{
  if (!g_hash_table_remove(self->unticked, GUINT_TO_POINTER(match->root_id)))
    g_hash_table_add(self->unticked, GUINT_TO_POINTER(match->root_id));
  on_ticks_changed(self);
}

static void
on_tick_all(BurinPatternsPanel *self)
{
  g_hash_table_remove_all(self->unticked);
  on_ticks_changed(self);
}

static void
on_untick_all(BurinPatternsPanel *self)
{
  for (guint i = 0; i < count_matches(self); i++)
    g_hash_table_add(
        self->unticked,
        GUINT_TO_POINTER(((BurinFoundMatch *)self->found->matches->pdata[i])->root_id));
  on_ticks_changed(self);
}

static gboolean
on_replaced(gpointer panel, const GError *error)
{
  BurinPatternsPanel *self = panel;

  if (gtk_widget_get_mapped(panel))
    on_preview_changed(self);
  return FALSE;
}

static void
on_replace(BurinPatternsPanel *self)
{
  BurinDraft *draft = burin_edit_preview_get_draft(self->preview);

  if (draft != NULL)
    burin_submit_draft(burin_panel_get_document(self), self, draft, on_replaced);
}

static void
on_like_this(GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  BurinPatternsPanel *self = panel;
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(burin_panel_get_document(self));
  g_autoptr(GError) error = NULL;
  g_autofree char *pattern = burin_nodes_dup_pattern(nodes, &error);

  burin_columns_reveal(GTK_WIDGET(self->pattern));
  if (pattern == NULL) {
    burin_document_refuse(burin_panel_get_document(self), error);
    return;
  }
  g_hash_table_remove_all(self->unticked);
  gtk_editable_set_text(self->pattern, pattern);
  gtk_editable_set_text(self->condition, "");
  gtk_editable_set_text(self->replacement, "");
  gtk_widget_grab_focus(GTK_WIDGET(self->replacement));
  search(self);
}

static void
on_model_replaced(BurinPatternsPanel *self)
{
  g_hash_table_remove_all(self->unticked);
  forget_matches(self);
}

static void
burin_patterns_panel_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(burin_patterns_panel_parent_class)->map(widget);
  search(BURIN_PATTERNS_PANEL(widget));
}

static void
burin_patterns_panel_unmap(GtkWidget *widget)
{
  forget_matches(BURIN_PATTERNS_PANEL(widget));
  GTK_WIDGET_CLASS(burin_patterns_panel_parent_class)->unmap(widget);
}

static void
burin_patterns_panel_constructed(GObject *object)
{
  BurinDocument *document = burin_panel_get_document(object);

  G_OBJECT_CLASS(burin_patterns_panel_parent_class)->constructed(object);
  BURIN_FOLLOW(document, "model-replaced", on_model_replaced, object);
  BURIN_FOLLOW(document, "changed", forget_matches, object);
  BURIN_FOLLOW(document, "analysed", search, object);
}

static void
burin_patterns_panel_dispose(GObject *object)
{
  g_clear_handle_id(&BURIN_PATTERNS_PANEL(object)->typing_source, g_source_remove);
  G_OBJECT_CLASS(burin_patterns_panel_parent_class)->dispose(object);
}

static void
burin_patterns_panel_finalize(GObject *object)
{
  BurinPatternsPanel *self = BURIN_PATTERNS_PANEL(object);

  g_hash_table_unref(self->unticked);
  g_hash_table_unref(self->left);
  G_OBJECT_CLASS(burin_patterns_panel_parent_class)->finalize(object);
}

static void
burin_patterns_panel_class_init(BurinPatternsPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_patterns_panel_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_patterns_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_patterns_panel_finalize;
  GTK_WIDGET_CLASS(klass)->map = burin_patterns_panel_map;
  GTK_WIDGET_CLASS(klass)->unmap = burin_patterns_panel_unmap;
  g_type_ensure(BURIN_TYPE_EDIT_PREVIEW);
  BURIN_SET_TEMPLATE(klass, "patterns/patterns-panel.ui");
  BURIN_BIND(klass, BurinPatternsPanel, pattern);
  BURIN_BIND(klass, BurinPatternsPanel, condition);
  BURIN_BIND(klass, BurinPatternsPanel, replacement);
  BURIN_BIND(klass, BurinPatternsPanel, status);
  BURIN_BIND(klass, BurinPatternsPanel, replace);
  BURIN_BIND(klass, BurinPatternsPanel, tick_all);
  BURIN_BIND(klass, BurinPatternsPanel, untick_all);
  BURIN_BIND(klass, BurinPatternsPanel, table);
  BURIN_BIND(klass, BurinPatternsPanel, preview);
  BURIN_BIND_CALLBACK(klass, on_pattern_typed);
  BURIN_BIND_CALLBACK(klass, on_replacement_typed);
  BURIN_BIND_CALLBACK(klass, on_preview_changed);
  BURIN_BIND_CALLBACK(klass, on_replace);
  BURIN_BIND_CALLBACK(klass, on_tick_all);
  BURIN_BIND_CALLBACK(klass, on_untick_all);
  BURIN_BIND_CALLBACK(klass, go_to_match);
  BURIN_BIND_CALLBACK(klass, toggle_match);
}

static void
burin_patterns_panel_init(BurinPatternsPanel *self)
{
  static const GActionEntry entries[] = {{"like-this", on_like_this}};

  self->unticked = g_hash_table_new(NULL, NULL);
  self->left = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->table, describe_match, NULL, self);
  burin_edit_preview_hide_changes(self->preview);
  BURIN_FOLLOW(self->preview, "unmap", on_preview_hidden, self);
  burin_panel_add_actions(self, "patterns", entries, G_N_ELEMENTS(entries));
}
