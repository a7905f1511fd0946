/* Makes the rows for each kind of field, and reads the answer from them. */
#include "app/editing/burin-question.h"

#include "app/editing/burin-pickers.h"
#include "app/widgets/burin-file-chooser.h"
#include "app/widgets/burin-picker.h"
#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-widgets.h"
#include "base/burin-quoting.h"

#include <glib/gi18n-lib.h>

#define LARGEST_NUMBER 1e15

struct _BurinQuestion {
  GObject parent_instance;

  BurinDocument *document;
  BurinQuestionKind kind;
  char *label;
  GtkWidget *control;
  GtkWidget *companion; /* a type's element type, or a size's check box */
};

G_DEFINE_FINAL_TYPE(BurinQuestion, burin_question, G_TYPE_OBJECT)

static void
announce_change(BurinQuestion *self)
{
  g_signal_emit_by_name(self, "changed");
}

static void
announce_enter(BurinQuestion *self)
{
  g_signal_emit_by_name(self, "activated");
}

static const char *
get_typed(BurinQuestion *self)
{
  return gtk_editable_get_text(GTK_EDITABLE(self->control));
}

static const char *
get_chosen(gpointer drop_down)
{
  return gtk_string_object_get_string(gtk_drop_down_get_selected_item(drop_down));
}

static void
choose(gpointer drop_down, const char *text)
{
  GtkStringList *choices = GTK_STRING_LIST(gtk_drop_down_get_model(drop_down));

  for (guint i = 0; gtk_string_list_get_string(choices, i) != NULL; i++)
    if (g_str_equal(gtk_string_list_get_string(choices, i), text))
      gtk_drop_down_set_selected(drop_down, i);
}

/* Sequences, maps and tensors of unknown rank stand whole in the place of the shape. */
static gboolean
holds_whole_type(BurinQuestion *self)
{
  g_autoptr(BurinType) type = burin_type_parse(get_typed(self), NULL);

  return type != NULL;
}

static void
show_type(BurinQuestion *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(BurinType) type = burin_type_parse(valid, NULL);
  const char *bracket = strchr(valid, '[');
  gboolean is_plain = type != NULL && type->kind == BURIN_KIND_TENSOR && bracket != NULL;
  g_autofree char *shape = is_plain ? g_strndup(bracket + 1, strlen(bracket) - 2) : g_strdup(valid);

  if (is_plain)
    choose(self->companion, burin_dtype_name(type->dtype));
  gtk_editable_set_text(GTK_EDITABLE(self->control), shape);
}

static void
on_shape_changed(BurinQuestion *self)
{
  gtk_widget_set_sensitive(self->companion, !holds_whole_type(self));
}

/* A size whose name has a comma would be read back as two, and so is left unknown. */
static char *
dup_readable_type(const BurinType *type)
{
  if (type == NULL || type->kind != BURIN_KIND_TENSOR || type->rank <= 0)
    return burin_type_to_string(type);

  GString *text = g_string_new(burin_dtype_name(type->dtype));

  for (int i = 0; i < type->rank; i++) {
    const char *name = burin_dim_get_symbol(type->dims[i]);

    g_string_append_c(text, i == 0 ? '[' : ',');
    burin_dim_append(name != NULL && strchr(name, ',') ? burin_dim_unknown() : type->dims[i], text);
  }
  return g_string_free(g_string_append_c(text, ']'), FALSE);
}

static void
on_value_chosen(BurinQuestion *self, const char *id)
{
  gpointer value = burin_picked_value(self->document, id);

  if (value == NULL)
    return;

  g_autofree char *type = dup_readable_type(
      burin_analysis_get_value_type(burin_document_get_analysis(self->document), value));

  show_type(self, type);
}

static void
on_like_clicked(BurinQuestion *self)
{
  BurinPicker *picker = burin_value_picker_new(self->document, self->control,
                                               burin_document_get_target_graph(self->document),
                                               _("Take the Type of a Value"));

  BURIN_FOLLOW(picker, "chosen", on_value_chosen, self);
  burin_picker_present(picker);
}

static void
offer_size_names(BurinQuestion *self, BurinPicker *picker)
{
  g_autoptr(GPtrArray) names = burin_model_dup_size_names(burin_document_get_model(self->document));

  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *fact = g_strconcat(name, " >= 1", NULL);

    if (self->kind == BURIN_QUESTION_FACTS)
      burin_picker_add(picker, fact, fact, _("This size is never 0"), NULL);
    else
      burin_picker_add(picker, name, name, _("A size of the model’s inputs"), NULL);
  }
  if (self->kind == BURIN_QUESTION_TYPE)
    burin_picker_add(picker, "?", "?", _("A size that is not known"), NULL);
}

static void
offer_operators(BurinQuestion *self, BurinPicker *picker)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(burin_document_get_model(self->document));
  g_autoptr(GHashTable) offered = g_hash_table_new(g_str_hash, g_str_equal);

  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      const char *name = burin_node_get_op_type(node);

      if (g_hash_table_add(offered, (gpointer)name))
        burin_picker_add(picker, name, name,
                         burin_operator_get_summary(burin_node_get_domain(node), name), NULL);
    }
}

static void
on_item_chosen(BurinQuestion *self, const char *item)
{
  const char *joiner = self->kind == BURIN_QUESTION_FACTS       ? "; "
                       : self->kind == BURIN_QUESTION_OPERATORS ? "+"
                                                                : ",";
  g_autofree char *valid = g_utf8_make_valid(item, -1);
  g_autofree char *text =
      g_strconcat(get_typed(self), get_typed(self)[0] != '\0' ? joiner : "", valid, NULL);

  gtk_editable_set_text(GTK_EDITABLE(self->control), text);
}

static void
on_add_clicked(BurinQuestion *self)
{
  BurinPicker *picker = burin_picker_new(self->control, _("Add from the Model"), _("Search"));

  if (self->kind == BURIN_QUESTION_OPERATORS)
    offer_operators(self, picker);
  else
    offer_size_names(self, picker);
  BURIN_FOLLOW(picker, "chosen", on_item_chosen, self);
  burin_picker_present(picker);
}

static void
on_file_chosen(GtkWidget *control, const char *path, gpointer data)
{
  g_autofree char *shown = g_filename_display_name(path);

  gtk_editable_set_text(GTK_EDITABLE(control), shown);
}

static void
on_browse_clicked(BurinQuestion *self)
{
  burin_choose_file(self->control, self->label, NULL, NULL, on_file_chosen, NULL, NULL);
}

static void
add_browse_button(BurinQuestion *self)
{
  GtkWidget *button = burin_icon_button_new("document-open-symbolic", _("Choose a File…"), NULL);

  gtk_widget_set_name(button, "choose-file");
  BURIN_FOLLOW(button, "clicked", on_browse_clicked, self);
  adw_entry_row_add_suffix(ADW_ENTRY_ROW(self->control), button);
}

static void
add_entry_row(BurinQuestion *self, GtkListBox *list, const char *label, const char *text)
{
  self->control = burin_entry_row_new(label, text);
  gtk_list_box_append(list, self->control);
  if (self->kind == BURIN_QUESTION_FILE)
    add_browse_button(self);
  if (self->kind == BURIN_QUESTION_TEXT || self->kind == BURIN_QUESTION_FILE)
    return;

  GtkWidget *button = burin_icon_button_new("list-add-symbolic", _("Add from the Model"), NULL);

  gtk_widget_set_name(button, "add-from-model");
  BURIN_FOLLOW(button, "clicked", on_add_clicked, self);
  adw_entry_row_add_suffix(ADW_ENTRY_ROW(self->control), button);
}

static void
add_type_rows(BurinQuestion *self, GtkListBox *list, const BurinQuestionInfo *info)
{
  g_autoptr(GPtrArray) names = burin_dup_dtype_choices();
  GtkWidget *like = g_object_new(GTK_TYPE_BUTTON, "label", _("Like a Value…"), "name",
                                 "like-a-value", "valign", GTK_ALIGN_CENTER, NULL);

  self->companion =
      GTK_WIDGET(burin_drop_down_new(gtk_string_list_new((const char *const *)names->pdata)));

  GtkWidget *row = burin_row_new(info->label, NULL, self->companion, NULL);

  gtk_widget_set_name(self->companion, "element-type");
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), like);
  gtk_list_box_append(list, row);
  add_entry_row(self, list, _("Sizes, with commas between; none for a scalar"), "");
  BURIN_FOLLOW(like, "clicked", on_like_clicked, self);
  BURIN_FOLLOW(self->companion, "notify::selected", announce_change, self);
  BURIN_FOLLOW(self->control, "changed", on_shape_changed, self);
  show_type(self, info->text);
}

static void
add_number_row(BurinQuestion *self, GtkListBox *list, const BurinQuestionInfo *info)
{
  self->control = gtk_spin_button_new_with_range(0, LARGEST_NUMBER, 1);
  g_object_set(self->control, "width-chars", 8, "max-width-chars", 8, "value",
               g_ascii_strtod(info->text, NULL), NULL);

  GtkWidget *row = burin_row_new(info->label, NULL, self->control, info->unit);

  gtk_list_box_append(list, row);
  if (self->kind != BURIN_QUESTION_SIZE)
    return;

  g_autofree char *id =
      g_strdup_printf("pins-%d", gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row)));

  self->companion = g_object_new(GTK_TYPE_CHECK_BUTTON, "name", id, "active", TRUE, NULL);
  burin_set_accessible_name(self->companion,
                            adw_preferences_row_get_title(ADW_PREFERENCES_ROW(row)));
  adw_action_row_add_prefix(ADW_ACTION_ROW(row), self->companion);
  g_object_bind_property(self->companion, "active", self->control, "sensitive", G_BINDING_DEFAULT);
  BURIN_FOLLOW(self->companion, "toggled", announce_change, self);
}

static void
add_rows(BurinQuestion *self, GtkListBox *list, const BurinQuestionInfo *info)
{
  switch (info->kind) {
  case BURIN_QUESTION_TYPE:
    add_type_rows(self, list, info);
    break;
  case BURIN_QUESTION_NUMBER:
  case BURIN_QUESTION_SIZE:
    add_number_row(self, list, info);
    break;
  case BURIN_QUESTION_SWITCH:
    self->control = g_object_new(GTK_TYPE_SWITCH, "active", g_str_equal(info->text, "true"), NULL);
    gtk_list_box_append(list, burin_row_new(info->label, NULL, self->control, NULL));
    BURIN_FOLLOW(self->control, "notify::active", announce_change, self);
    break;
  case BURIN_QUESTION_CHOICE:
    self->control = GTK_WIDGET(burin_drop_down_new(gtk_string_list_new(info->choices)));
    choose(self->control, info->text);
    gtk_list_box_append(list, burin_row_new(info->label, NULL, self->control, NULL));
    BURIN_FOLLOW(self->control, "notify::selected", announce_change, self);
    break;
  default:
    add_entry_row(self, list, info->label, info->text);
  }
}

BurinQuestion *
burin_question_new(GtkListBox *list, BurinDocument *document, const BurinQuestionInfo *info,
                   const char *name)
{
  BurinQuestion *self = g_object_new(BURIN_TYPE_QUESTION, NULL);

  self->document = g_object_ref(document);
  self->kind = info->kind;
  self->label = g_strdup(info->label);
  add_rows(self, list, info);
  gtk_widget_set_name(self->control, name);
  if (GTK_IS_EDITABLE(self->control)) {
    BURIN_FOLLOW(self->control, "changed", announce_change, self);
    BURIN_FOLLOW(gtk_editable_get_delegate(GTK_EDITABLE(self->control)), "activate", announce_enter,
                 self);
  }
  return self;
}

GtkWidget *
burin_question_get_control(BurinQuestion *self)
{
  return self->control;
}

static char *
dup_size(BurinQuestion *self)
{
  g_autofree char *word = g_strconcat(self->label, "=", get_typed(self), NULL);
  GString *quoted = g_string_new(NULL);

  if (gtk_check_button_get_active(GTK_CHECK_BUTTON(self->companion)))
    burin_words_append(quoted, word);
  return g_string_free(quoted, FALSE);
}

char *
burin_question_dup_text(BurinQuestion *self)
{
  switch (self->kind) {
  case BURIN_QUESTION_SWITCH:
    return g_strdup(gtk_switch_get_active(GTK_SWITCH(self->control)) ? "true" : "false");
  case BURIN_QUESTION_CHOICE:
    return g_strdup(get_chosen(self->control));
  case BURIN_QUESTION_SIZE:
    return dup_size(self);
  case BURIN_QUESTION_TYPE:
    if (!holds_whole_type(self))
      return g_strdup_printf("%s[%s]", get_chosen(self->companion), get_typed(self));
    return g_strdup(get_typed(self));
  default:
    return g_strdup(get_typed(self));
  }
}

static void
burin_question_finalize(GObject *object)
{
  g_object_unref(BURIN_QUESTION(object)->document);
  g_free(BURIN_QUESTION(object)->label);
  G_OBJECT_CLASS(burin_question_parent_class)->finalize(object);
}

static void
burin_question_class_init(BurinQuestionClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_question_finalize;
  g_signal_new("changed", BURIN_TYPE_QUESTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("activated", BURIN_TYPE_QUESTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void
burin_question_init(BurinQuestion *self)
{
}
