/* Keeps the commands of a menu, and makes its widgets only when it is opened. */
#include "app/inspector/burin-command-menu.h"

#include "app/editing/burin-prompt.h"
#include "app/editing/burin-submit.h"
#include "app/widgets/burin-widgets.h"

typedef struct {
  char *label;
  BurinCommand *command;     /* NULL for an action */
  BurinQuestionInfo *fields; /* of its prompt, if it has one */
  gboolean is_choice;        /* the label fills the command's blank */
  const char *action;
  GVariant *target;
} CommandItem;

/* Reference-counted, as an open menu may outlast the form that it came from. */
struct _BurinCommandMenu {
  BurinDocument *document;
  GArray *items; /* CommandItem */
};

static void
clear_item(gpointer data)
{
  CommandItem *item = data;

  g_free(item->label);
  g_clear_pointer(&item->command, burin_command_unref);
  for (BurinQuestionInfo *field = item->fields; field != NULL && field->label != NULL; field++) {
    g_free((char *)field->label);
    g_free((char *)field->text);
  }
  g_free(item->fields);
  g_clear_pointer(&item->target, g_variant_unref);
}

static BurinQuestionInfo *
copy_fields(const BurinQuestionInfo *fields)
{
  GArray *copies = g_array_new(TRUE, FALSE, sizeof(BurinQuestionInfo));

  for (; fields->label != NULL; fields++) {
    BurinQuestionInfo copy = *fields;

    copy.label = g_strdup(fields->label);
    copy.text = g_strdup(fields->text);
    g_array_append_val(copies, copy);
  }
  return (BurinQuestionInfo *)g_array_free(copies, FALSE);
}

static void
clear_menu(gpointer data)
{
  BurinCommandMenu *self = data;

  g_array_unref(self->items);
  g_object_unref(self->document);
}

static void
release_menu(gpointer self)
{
  g_rc_box_release_full(self, clear_menu);
}

BurinCommandMenu *
burin_command_menu_new(BurinDocument *document)
{
  BurinCommandMenu *self = g_rc_box_new(BurinCommandMenu);

  self->document = g_object_ref(document);
  self->items = g_array_new(FALSE, FALSE, sizeof(CommandItem));
  g_array_set_clear_func(self->items, clear_item);
  return self;
}

void
burin_command_menu_add(BurinCommandMenu *self, const char *label, BurinCommand *command)
{
  burin_command_menu_add_prompt(self, label, command, NULL);
}

void
burin_command_menu_add_prompt(BurinCommandMenu *self, const char *label, BurinCommand *command,
                              const BurinQuestionInfo *fields)
{
  CommandItem item = {.label = g_strdup(label),
                      .command = command,
                      .fields = fields != NULL ? copy_fields(fields) : NULL};

  g_array_append_val(self->items, item);
}

void
burin_command_menu_add_choices(BurinCommandMenu *self, const char *const *choices,
                               BurinCommand *command)
{
  for (; *choices != NULL; choices++) {
    CommandItem item = {
        .label = g_strdup(*choices), .command = burin_command_ref(command), .is_choice = TRUE};

    g_array_append_val(self->items, item);
  }
  burin_command_unref(command);
}

void
burin_command_menu_add_action(BurinCommandMenu *self, const char *label, const char *action,
                              GVariant *target)
{
  CommandItem item = {
      .label = g_strdup(label), .action = action, .target = g_variant_ref_sink(target)};

  g_array_append_val(self->items, item);
}

/* @widget is a button or a popover that has a menu. */
static void
activate_item(GtkWidget *widget, guint index)
{
  BurinCommandMenu *self = g_object_get_data(G_OBJECT(widget), "commands");
  const CommandItem *item = &g_array_index(self->items, CommandItem, index);

  if (item->command == NULL) {
    gtk_widget_activate_action_variant(widget, item->action, item->target);
  } else if (item->fields != NULL) {
    burin_prompt_show(self->document, widget, item->label, item->command, item->fields);
  } else if (item->is_choice) {
    const char *texts[] = {item->label, NULL};
    g_autoptr(BurinCommand) filled = burin_command_fill(item->command, texts);

    burin_submit(self->document, widget, filled, NULL);
  } else {
    burin_submit(self->document, widget, item->command, NULL);
  }
}

static void
on_pick(GSimpleAction *action, GVariant *index, gpointer popover)
{
  activate_item(popover, g_variant_get_uint32(index));
}

static GMenu *
new_menu_model(BurinCommandMenu *self)
{
  GMenu *model = g_menu_new();

  for (guint i = 0; i < self->items->len; i++) {
    g_autoptr(GString) label = g_string_new(g_array_index(self->items, CommandItem, i).label);

    /* One alone would mark a mnemonic. */
    g_string_replace(label, "_", "__", 0);

    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);

    g_menu_item_set_action_and_target(item, "commands.pick", "u", i);
    g_menu_append_item(model, item);
  }
  return model;
}

static void
open_menu(GtkWidget *button, BurinCommandMenu *self)
{
  static const GActionEntry entries[] = {{"pick", on_pick, "u"}};
  g_autoptr(GMenu) model = new_menu_model(self);
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  GtkWidget *popover = gtk_popover_menu_new_from_model(G_MENU_MODEL(model));

  g_object_set_data_full(G_OBJECT(popover), "commands", g_rc_box_acquire(self), release_menu);
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), popover);
  gtk_widget_insert_action_group(popover, "commands", G_ACTION_GROUP(actions));
  burin_pop_up(popover, button, gtk_widget_get_width(button) / 2.0, gtk_widget_get_height(button));
}

void
burin_command_menu_attach(BurinCommandMenu *self, GtkWidget *button)
{
  gtk_widget_set_focus_on_click(button, FALSE);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_HAS_POPUP, TRUE,
                                 -1);
  g_object_set_data_full(G_OBJECT(button), "menu", self, release_menu);
  g_signal_connect(button, "clicked", G_CALLBACK(open_menu), self);
}

static void
activate_only_item(GtkWidget *button)
{
  activate_item(button, 0);
}

void
burin_command_menu_attach_item(BurinCommandMenu *self, GtkWidget *button)
{
  g_object_set_data_full(G_OBJECT(button), "commands", self, release_menu);
  g_signal_connect(button, "clicked", G_CALLBACK(activate_only_item), NULL);
}
