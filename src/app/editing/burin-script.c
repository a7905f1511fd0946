#include "app/editing/burin-script.h"

#include "edit/commands/burin-edit.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

/* Quoting escapes control characters, so these never come from a name. */
#define WORD_BLANK '\001'
#define WORDS_BLANK '\002'
#define WEIGHT_MARK '\003'

#define MAX_TOAST_BYTES 300
#define MAX_NAME_CHARS 50

static void
append_word(GString *script, const char *word)
{
  g_autofree char *quoted = burin_words_join(word, NULL);

  g_string_append(script, quoted);
}

/* Finding an address searches the graph, and a form asks for the same few many times. */
static const char *
get_address(gpointer object)
{
  typedef struct {
    guint64 revision;
    char text[];
  } Address;
  guint64 revision = burin_model_get_revision(burin_object_get_model(object));
  Address *address = g_object_get_data(object, "address");

  if (address == NULL || address->revision != revision) {
    g_autofree char *text = burin_address_dup(object);

    address = g_malloc(sizeof *address + strlen(text) + 1);
    address->revision = revision;
    memcpy(address->text, text, strlen(text) + 1);
    g_object_set_data_full(object, "address", address, g_free);
  }
  return address->text;
}

static void
append_weight_mark(GString *script, va_list *arguments)
{
  BurinValue *value = va_arg(*arguments, BurinValue *);
  BurinNode *node = va_arg(*arguments, BurinNode *);

  g_string_append_printf(script, "%c%u,%u,%u%c", WEIGHT_MARK, burin_object_get_id(value),
                         node != NULL ? burin_object_get_id(node) : 0, va_arg(*arguments, guint),
                         WEIGHT_MARK);
}

char *
burin_script_new(const char *format, ...)
{
  GString *script = g_string_new(NULL);
  va_list arguments;

  va_start(arguments, format);
  for (const char *at = format; *at != '\0'; at++) {
    if (*at != '%') {
      g_string_append_c(script, *at);
    } else if (*++at == 'o') {
      append_word(script, get_address(va_arg(arguments, gpointer)));
    } else if (*at == 's') {
      append_word(script, va_arg(arguments, const char *));
    } else if (*at == 'u') {
      g_string_append_printf(script, "%u", va_arg(arguments, guint));
    } else if (*at == 'w') {
      append_weight_mark(script, &arguments);
    } else {
      g_string_append_c(script, *at == '_' ? WORD_BLANK : WORDS_BLANK);
    }
  }
  va_end(arguments);
  return g_string_free(script, FALSE);
}

char *
burin_script_fill(const char *script, const char *const *texts)
{
  GString *filled = g_string_new(NULL);

  for (const char *at = script; *at != '\0'; at++) {
    if (*at == WORD_BLANK) {
      append_word(filled, *texts++);
    } else if (*at == WORDS_BLANK) {
      for (const char *typed = *texts++; *typed != '\0'; typed++)
        g_string_append_c(filled, g_ascii_iscntrl(*typed) ? ' ' : *typed);
    } else {
      g_string_append_c(filled, *at);
    }
  }
  return g_string_free(filled, FALSE);
}

static void
select_new_nodes(BurinDocument *document, guint first_id)
{
  BurinModel *model = burin_document_get_model(document);
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  for (guint id = first_id; id < burin_model_get_n_ids(model); id++) {
    gpointer object = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(object) && burin_object_get_id(burin_node_get_graph(object)) < first_id)
      g_array_append_val(ids, id);
  }
  for (guint id = first_id; ids->len == 0 && id < burin_model_get_n_ids(model); id++)
    if (BURIN_IS_VALUE(burin_model_lookup(model, id)))
      g_array_append_val(ids, id);
  burin_document_select_many(document, (guint *)ids->data, ids->len);
  burin_document_reveal_selection(document);
}

static gboolean
apply(BurinPage *page, const char *script, GError **error)
{
  static const char *const makers[] = {"add-node ", "add-input ", "add-initializer ", "duplicate ",
                                       "paste "};
  BurinDocument *document = burin_page_get_document(page);
  guint first_id = burin_model_get_n_ids(burin_document_get_model(document));

  if (!burin_document_apply(document, script, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(makers); i++)
    if (g_str_has_prefix(script, makers[i]) && strstr(script, "\nconnect ") == NULL)
      select_new_nodes(document, first_id);
  return TRUE;
}

void
burin_script_show_refusal(BurinPage *page, const GError *error)
{
  if (strlen(error->message) > MAX_TOAST_BYTES || strchr(error->message, '\n') != NULL)
    burin_show_error(GTK_WIDGET(page), _("Nothing Was Changed"), error->message);
  else
    burin_document_toast(burin_page_get_document(page), "%s", error->message);
}

static char *
dup_for_weight(const char *script, const char *address)
{
  GString *result = g_string_new_len(script, strchr(script, WEIGHT_MARK) - script);

  append_word(result, address);
  return g_string_free(g_string_append(result, strrchr(script, WEIGHT_MARK) + 1), FALSE);
}

typedef struct {
  BurinModel *model; /* a snapshot, for the dialog may outlast an object */
  BurinValue *value;
  char *script;
  GtkDropDown *users;
} Sharing;

static void
free_sharing(gpointer data)
{
  Sharing *sharing = data;

  g_object_unref(sharing->model);
  g_free(sharing->script);
  g_free(sharing);
}

static void
on_sharing_response(GObject *dialog, const char *response, BurinPage *page)
{
  const Sharing *sharing = g_object_get_data(dialog, "sharing");
  const BurinUse *use =
      &burin_value_get_uses(sharing->value)[gtk_drop_down_get_selected(sharing->users)];
  BurinDocument *document = burin_page_get_document(page);
  gboolean for_one = g_str_equal(response, "one");

  if (g_str_equal(response, "cancel")) {
    g_signal_emit_by_name(document, "selection-changed");
    return;
  }
  if (for_one && use->node == NULL) {
    burin_document_toast(document, "%s", _("An output cannot have a weight of its own."));
    return;
  }

  g_autofree char *address = for_one
                                 ? burin_model_dup_unique_name(burin_document_get_model(document),
                                                               burin_value_get_name(sharing->value))
                                 : burin_address_dup(sharing->value);
  g_autofree char *first = for_one
                               ? burin_script_new("unshare %o %o %u --name %s\n", sharing->value,
                                                  use->node, use->index, address)
                               : g_strdup("");
  g_autofree char *change = dup_for_weight(sharing->script, address);
  g_autofree char *script = g_strconcat(first, change, NULL);
  g_autoptr(GError) error = NULL;

  if (!apply(page, script, &error)) {
    burin_script_show_refusal(page, error);
  } else if (for_one && burin_document_is_selected(document, burin_object_get_id(sharing->value))) {
    guint user = burin_object_get_id(use->node);
    BurinNode *node = burin_model_lookup(burin_document_get_model(document), user);

    burin_document_select_use(document, burin_object_get_id(burin_node_get_input(node, use->index)),
                              user, use->index);
  }
}

static void
ask_about_sharing(BurinPage *page, const char *script, guint value_id, guint node_id, guint slot)
{
  Sharing *sharing = g_new(Sharing, 1);
  BurinModel *model = burin_model_snapshot(burin_document_get_model(burin_page_get_document(page)));
  BurinValue *value = burin_model_lookup(model, value_id);
  guint n = burin_value_get_n_uses(value), chosen = 0;
  GtkStringList *names = gtk_string_list_new(NULL);
  g_autofree char *body = g_strdup_printf(
      ngettext("“%s” is used in %u place. Change it everywhere, or give this user a copy?",
               "“%s” is used in %u places. Change it everywhere, or give this user a copy?", n),
      burin_value_get_name(value), n);
  AdwMessageDialog *dialog =
      burin_dialog_new(GTK_WIDGET(page), _("Shared Weight"), body, _("_Cancel"));

  for (guint u = 0; u < n; u++) {
    const BurinUse *use = &burin_value_get_uses(value)[u];
    g_autofree char *name = burin_text_for_display(
        use->node ? burin_node_get_label(use->node) : _("Output"), MAX_NAME_CHARS);

    gtk_string_list_append(names, name);
    if (use->node != NULL && burin_object_get_id(use->node) == node_id && use->index == slot)
      chosen = u;
  }
  *sharing = (Sharing){model, value, g_strdup(script),
                       g_object_new(GTK_TYPE_DROP_DOWN, "model", names, "selected", chosen, NULL)};
  g_object_unref(names);
  burin_set_accessible_name(sharing->users, _("User"));
  adw_message_dialog_set_extra_child(dialog, GTK_WIDGET(sharing->users));
  burin_dialog_add(dialog, "one", _("Only for _This User"), ADW_RESPONSE_DEFAULT);
  burin_dialog_add(dialog, "all", _("For _All"), ADW_RESPONSE_DEFAULT);
  g_object_set_data_full(G_OBJECT(dialog), "sharing", sharing, free_sharing);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_sharing_response), page, 0);
  gtk_window_present(GTK_WINDOW(dialog));
}

gboolean
burin_script_run(BurinPage *page, const char *script, GError **error)
{
  char *at = strchr(script, WEIGHT_MARK);
  guint numbers[3];

  if (at == NULL)
    return apply(page, script, error);
  for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
    numbers[i] = g_ascii_strtoull(at + 1, &at, 10);

  gpointer value =
      burin_model_lookup(burin_document_get_model(burin_page_get_document(page)), numbers[0]);

  if (!BURIN_IS_VALUE(value))
    return burin_fail(error, _("That weight is no longer in the model"));
  if (burin_value_get_n_uses(value) > 1) {
    ask_about_sharing(page, script, numbers[0], numbers[1], numbers[2]);
    return TRUE;
  }

  g_autofree char *address = burin_address_dup(value);
  g_autofree char *whole = dup_for_weight(script, address);

  return apply(page, whole, error);
}

void
burin_script_try(BurinPage *page, const char *script)
{
  g_autoptr(GError) error = NULL;

  if (!burin_script_run(page, script, &error))
    burin_script_show_refusal(page, error);
}

typedef struct {
  BurinPage *page;
  char *script;
  BurinScriptFunc run;
  GtkWindow *window;
  GtkListBox *entries;
  GtkLabel *refusal;
} Prompt;

static void
free_prompt(gpointer data)
{
  Prompt *prompt = data;

  g_clear_weak_pointer(&prompt->page);
  g_free(prompt->script);
  g_free(prompt);
}

static void
on_prompt_confirmed(Prompt *prompt)
{
  g_autoptr(GPtrArray) texts = g_ptr_array_new();
  g_autoptr(GError) error = NULL;
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index(prompt->entries, texts->len)) != NULL)
    g_ptr_array_add(texts, (char *)gtk_editable_get_text(GTK_EDITABLE(row)));

  g_autofree char *script = burin_script_fill(prompt->script, (const char *const *)texts->pdata);

  if (prompt->page == NULL || prompt->run(prompt->page, script, &error)) {
    gtk_window_destroy(prompt->window);
    return;
  }

  g_autofree char *message = g_utf8_make_valid(error->message, -1);

  gtk_label_set_text(prompt->refusal, message);
  gtk_widget_set_visible(GTK_WIDGET(prompt->refusal), TRUE);
}

void
burin_script_ask(BurinPage *page, const char *heading, const char *script,
                 const char *const *fields, BurinScriptFunc run)
{
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource("/org/burin/Burin/editing/prompt.ui");
  g_autoptr(GString) title = g_string_new(heading);
  Prompt *prompt = g_new(Prompt, 1);

  *prompt = (Prompt){NULL,
                     g_strdup(script),
                     run,
                     GTK_WINDOW(gtk_builder_get_object(builder, "window")),
                     GTK_LIST_BOX(gtk_builder_get_object(builder, "entries")),
                     GTK_LABEL(gtk_builder_get_object(builder, "refusal"))};
  g_set_weak_pointer(&prompt->page, page);
  for (int i = 0; *fields != NULL; fields += 2, i++) {
    g_autofree char *name = g_strdup_printf("answer-%d", i);
    g_autofree char *text = g_utf8_make_valid(fields[1], -1);
    g_autofree char *label = g_markup_escape_text(fields[0], -1);
    GtkWidget *row =
        g_object_new(ADW_TYPE_ENTRY_ROW, "title", label, "text", text, "name", name, NULL);

    g_signal_connect_swapped(gtk_editable_get_delegate(GTK_EDITABLE(row)), "activate",
                             G_CALLBACK(on_prompt_confirmed), prompt);
    gtk_list_box_append(prompt->entries, row);
  }
  g_signal_connect_swapped(gtk_builder_get_object(builder, "confirm"), "clicked",
                           G_CALLBACK(on_prompt_confirmed), prompt);
  g_object_set_data_full(G_OBJECT(prompt->window), "prompt", prompt, free_prompt);
  g_string_replace(title, "…", "", 0);
  g_object_set(prompt->window, "title", title->str, "transient-for",
               gtk_widget_get_root(GTK_WIDGET(page)), NULL);
  gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(prompt->entries, 0)));
  gtk_window_present(prompt->window);
}

void
burin_menu_add_script(GMenu *menu, const char *label, char *script)
{
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);

  g_menu_item_set_action_and_target_value(item, "edit.run", g_variant_new_take_string(script));
  g_menu_append_item(menu, item);
}

void
burin_menu_add_prompt(GMenu *menu, const char *label, char *script, const char *const *fields)
{
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);

  g_menu_item_set_action_and_target(item, "edit.ask", "(ss^aay)", label, script, fields);
  g_menu_append_item(menu, item);
  g_free(script);
}

static void
on_run(GSimpleAction *action, GVariant *script, gpointer page)
{
  burin_script_try(page, g_variant_get_string(script, NULL));
}

static void
on_ask(GSimpleAction *action, GVariant *question, gpointer page)
{
  g_autofree const char **fields = NULL;
  const char *heading, *script;

  g_variant_get(question, "(&s&s^a&ay)", &heading, &script, &fields);
  burin_script_ask(page, heading, script, fields, burin_script_run);
}

void
burin_script_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {{"run", on_run, "s"}, {"ask", on_ask, "(ssaay)"}};

  burin_page_add_entries(page, "edit", entries, G_N_ELEMENTS(entries), page);
}
