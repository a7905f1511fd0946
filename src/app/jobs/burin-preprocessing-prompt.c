/* Asks how a picture is to be given to the model, and how it is to be normalised. */
#include "app/jobs/burin-job-prompt.h"

#include "edit/jobs/burin-preprocessing.h"

#include <glib/gi18n-lib.h>

typedef enum { TYPE, LAYOUT, ORDER, IMAGENET, SCALE, MEAN, DEVIATION, N_FIELDS } Field;

static const char *const keys[N_FIELDS] = {"type",  "layout", "order", "imagenet",
                                           "scale", "mean",   "std"};

G_DECLARE_FINAL_TYPE(BurinPreprocessingPrompt, burin_preprocessing_prompt, BURIN,
                     PREPROCESSING_PROMPT, BurinJobPrompt)

struct _BurinPreprocessingPrompt {
  BurinJobPrompt parent_instance;
  BurinValue *input;
  BurinQuestion *fields[N_FIELDS]; /* NULL for what does not apply to the input */
};

G_DEFINE_FINAL_TYPE(BurinPreprocessingPrompt, burin_preprocessing_prompt, BURIN_TYPE_JOB_PROMPT)

static BurinCommand *
burin_preprocessing_prompt_make_job(BurinJobPrompt *prompt, GError **error)
{
  BurinPreprocessingPrompt *self = BURIN_PREPROCESSING_PROMPT(prompt);
  g_autoptr(GString) options = g_string_new(NULL);

  for (Field field = 0; field < N_FIELDS; field++) {
    g_autofree char *text = self->fields[field] != NULL
                                ? g_strstrip(burin_question_dup_text(self->fields[field]))
                                : g_strdup("");

    if (*text == '\0' || (field == IMAGENET && !g_str_equal(text, "true")))
      continue;
    g_string_append_printf(options, "%s%s", options->len > 0 ? "," : "", keys[field]);
    /* A comma would start another option. */
    if (field != IMAGENET)
      g_string_append_printf(options, "=%s", g_strdelimit(text, ",", ':'));
  }
  return burin_command_new(BURIN_VERB_ADD_PREPROCESSING, BURIN_ARG_OBJECT(self->input),
                           BURIN_ARG_WORD(options->str));
}

/* The selected input, or else the first that looks like a picture. */
static BurinValue *
choose_input(BurinDocument *document)
{
  g_autoptr(GPtrArray) inputs = burin_document_dup_fed_inputs(document);
  BurinValue *selected = burin_document_get_selected_value(document);

  if (g_ptr_array_find(inputs, selected, NULL))
    return selected;
  for (guint i = 0; i < inputs->len; i++)
    if (burin_input_find_picture_layout(inputs->pdata[i]) != BURIN_LAYOUT_AUTOMATIC)
      return inputs->pdata[i];
  return NULL;
}

static void
add_field(BurinPreprocessingPrompt *self, GtkListBox *list, Field field, BurinQuestionInfo info)
{
  self->fields[field] = burin_prompt_add_field(self, list, &info, keys[field]);
}

void
burin_preprocessing_prompt_show(BurinDocument *document, gpointer parent)
{
  static const char *const types[] = {"uint8", "uint16", "float16", "float32", NULL};
  static const char *const layouts[] = {"nchw", "nhwc", NULL};
  static const char *const orders[] = {"rgb", "bgr", NULL};
  BurinValue *input = choose_input(document);

  if (input == NULL) {
    burin_document_toast(document, "%s", _("No input looks like a picture. Select one first."));
    return;
  }

  const BurinType *type = burin_value_get_stored_type(input);
  BurinImageLayout layout = burin_input_find_picture_layout(input);
  gboolean has_colours =
      layout != BURIN_LAYOUT_AUTOMATIC &&
      !burin_dim_is(type->dims[type->rank - (layout == BURIN_LAYOUT_NHWC ? 1 : 3)], 1);
  gboolean is_float = burin_dtype_is_float(type->dtype);
  g_autofree char *label = burin_type_dup_label(type);
  g_autofree char *about = g_strdup_printf(_("What “%s” is to take. The model still gets %s."),
                                           burin_value_get_name(input), label);
  BurinPreprocessingPrompt *self = burin_prompt_new(burin_preprocessing_prompt_get_type(), document,
                                                    parent, _("Add Preprocessing…"), _("_Apply"));
  GtkListBox *list = burin_prompt_add_list(self, NULL, about);

  self->input = input;
  add_field(self, list, TYPE,
            (BurinQuestionInfo){_("Element type"), "uint8", BURIN_QUESTION_CHOICE, types});
  if (layout != BURIN_LAYOUT_AUTOMATIC)
    add_field(self, list, LAYOUT,
              (BurinQuestionInfo){_("Layout"), "nhwc", BURIN_QUESTION_CHOICE, layouts});
  if (has_colours)
    add_field(self, list, ORDER,
              (BurinQuestionInfo){_("Channel order"), "rgb", BURIN_QUESTION_CHOICE, orders});
  if (has_colours && is_float)
    add_field(
        self, list, IMAGENET,
        (BurinQuestionInfo){_("ImageNet’s mean and deviation"), "false", BURIN_QUESTION_SWITCH});
  if (is_float) {
    add_field(self, list, SCALE, (BurinQuestionInfo){_("Scale"), "1/255"});
    add_field(self, list, MEAN, (BurinQuestionInfo){_("Mean, or R:G:B"), ""});
    add_field(self, list, DEVIATION, (BurinQuestionInfo){_("Deviation, or R:G:B"), ""});
  }
  burin_job_prompt_present(self);
}

static void
burin_preprocessing_prompt_class_init(BurinPreprocessingPromptClass *klass)
{
  BURIN_JOB_PROMPT_CLASS(klass)->make_job = burin_preprocessing_prompt_make_job;
}

static void
burin_preprocessing_prompt_init(BurinPreprocessingPrompt *self)
{
}
