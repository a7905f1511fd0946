/* Turns the picture options of a document's inputs into rows, and back. */
#include "app/running/burin-picture-form.h"

#include "document/burin-document-run.h"
#include "io/data/burin-image.h"
#include "tensor/burin-format.h"

/* In the order of the list in the template, where "Other" follows them. */
static const char *const presets[] = {"", "imagenet", "mean=0.5,std=0.5", "scale=1"};

struct _BurinPictureForm {
  BurinPanel parent_instance;

  GtkDropDown *preset;
  AdwExpanderRow *more;
  GtkEditable *size;
  GtkEditable *scale;
  GtkEditable *mean;
  GtkEditable *deviation;
  GtkDropDown *fit;
  GtkDropDown *layout;
  GtkDropDown *order;

  BurinDocumentRun *run; /* NULL while the form is being built or taken apart */
  char *shown;           /* the options that the rows stand for */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(BurinPictureForm, burin_picture_form, BURIN_TYPE_PANEL)

static BurinInputSetup *
get_setup(BurinPictureForm *self)
{
  return burin_debugger_get_setup(burin_document_run_get_debugger(self->run));
}

/* People part the channels by commas or spaces, and the option's own form by colons. */
static void
append_option(GString *options, const char *key, const char *text)
{
  g_auto(GStrv) parts = g_strsplit_set(text, ",; ", -1);
  gboolean is_first = TRUE;

  for (char **part = parts; *part != NULL; part++) {
    if (**part != '\0' && is_first)
      g_string_append_printf(options, "%s%s=%s", options->len > 0 ? "," : "", key, *part);
    else if (**part != '\0')
      g_string_append_printf(options, ":%s", *part);
    is_first &= **part == '\0';
  }
}

static char *
dup_options(BurinPictureForm *self)
{
  static const char *const layouts[] = {"", "nchw", "nhwc"};
  GString *options = g_string_new(NULL);

  append_option(options, "size", gtk_editable_get_text(self->size));
  append_option(options, "fit", gtk_drop_down_get_selected(self->fit) ? "crop" : "");
  append_option(options, "layout", layouts[gtk_drop_down_get_selected(self->layout)]);
  append_option(options, "order", gtk_drop_down_get_selected(self->order) ? "bgr" : "");
  append_option(options, "scale", gtk_editable_get_text(self->scale));
  append_option(options, "mean", gtk_editable_get_text(self->mean));
  append_option(options, "std", gtk_editable_get_text(self->deviation));
  return g_string_free(options, FALSE);
}

static gboolean
normalise_alike(const BurinImageOptions *a, const BurinImageOptions *b)
{
  gboolean alike = a->scale == b->scale;

  for (int i = 0; i < 3; i++)
    alike &= a->mean[i] == b->mean[i] && a->deviation[i] == b->deviation[i];
  return alike;
}

static guint
find_preset(const char *text)
{
  BurinImageOptions options, preset;
  guint index = 0;

  if (!burin_image_options_parse(text, &options, NULL))
    return G_N_ELEMENTS(presets);
  while (index < G_N_ELEMENTS(presets) &&
         burin_image_options_parse(presets[index], &preset, NULL) &&
         !normalise_alike(&options, &preset))
    index++;
  return index;
}

/* Options that do not parse are kept too, and the input that they fail on says why. */
static void
on_changed(BurinPictureForm *self)
{
  if (self->run == NULL || self->is_updating)
    return;

  g_autofree char *options = dup_options(self);

  if (g_str_equal(options, self->shown))
    return;
  g_free(self->shown);
  self->shown = g_strdup(options);
  self->is_updating = TRUE;
  gtk_drop_down_set_selected(self->preset, find_preset(options));
  self->is_updating = FALSE;
  g_free(get_setup(self)->image);
  get_setup(self)->image = g_steal_pointer(&options);
  burin_document_run_commit_inputs(self->run);
}

static void
show_channels(GtkEditable *entry, const double *channels, double plain)
{
  g_autoptr(GString) text = g_string_new(NULL);
  gboolean is_plain = channels[0] == plain && channels[1] == plain && channels[2] == plain;

  for (int i = 0; i < 3 && !is_plain; i++)
    burin_append_float(g_string_append(text, i > 0 ? ", " : ""), channels[i], BURIN_DTYPE_FLOAT64);
  gtk_editable_set_text(entry, text->str);
}

static void
show_normalisation(BurinPictureForm *self, const BurinImageOptions *options)
{
  g_autoptr(GString) scale = g_string_new(NULL);

  if (options->scale != 0)
    burin_append_float(scale, options->scale, BURIN_DTYPE_FLOAT64);
  gtk_editable_set_text(self->scale, scale->str);
  show_channels(self->mean, options->mean, 0);
  show_channels(self->deviation, options->deviation, 1);
}

static void
on_preset_chosen(BurinPictureForm *self)
{
  if (self->run == NULL || self->is_updating)
    return;

  guint index = gtk_drop_down_get_selected(self->preset);
  BurinImageOptions options;

  if (index >= G_N_ELEMENTS(presets)) {
    adw_expander_row_set_expanded(self->more, TRUE);
    return;
  }
  burin_image_options_parse(presets[index], &options, NULL);
  show_normalisation(self, &options);
  on_changed(self);
}

static void
show_options(BurinPictureForm *self)
{
  BurinImageOptions options;

  burin_image_options_parse(get_setup(self)->image, &options, NULL);

  g_autofree char *size =
      g_strdup_printf(options.width ? "%dx%d" : "", options.width, options.height);

  self->is_updating = TRUE;
  gtk_editable_set_text(self->size, size);
  gtk_drop_down_set_selected(self->fit, options.crop);
  gtk_drop_down_set_selected(self->layout, options.layout);
  gtk_drop_down_set_selected(self->order, options.bgr);
  gtk_drop_down_set_selected(self->preset, find_preset(get_setup(self)->image));
  show_normalisation(self, &options);
  self->is_updating = FALSE;
  /* The rows cannot show all of a text that does not parse, so any change replaces it. */
  self->shown = g_strdup(get_setup(self)->image != NULL ? get_setup(self)->image : "");
}

static void
burin_picture_form_constructed(GObject *object)
{
  BurinPictureForm *self = BURIN_PICTURE_FORM(object);

  G_OBJECT_CLASS(burin_picture_form_parent_class)->constructed(object);
  self->run = burin_document_get_run(burin_panel_get_document(self));
  show_options(self);
}

static void
burin_picture_form_dispose(GObject *object)
{
  BurinPictureForm *self = BURIN_PICTURE_FORM(object);

  self->run = NULL;
  g_clear_pointer(&self->shown, g_free);
  G_OBJECT_CLASS(burin_picture_form_parent_class)->dispose(object);
}

static void
burin_picture_form_class_init(BurinPictureFormClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_picture_form_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_picture_form_dispose;
  BURIN_SET_TEMPLATE(klass, "running/picture-form.ui");
  BURIN_BIND(klass, BurinPictureForm, preset);
  BURIN_BIND(klass, BurinPictureForm, more);
  BURIN_BIND(klass, BurinPictureForm, size);
  BURIN_BIND(klass, BurinPictureForm, scale);
  BURIN_BIND(klass, BurinPictureForm, mean);
  BURIN_BIND(klass, BurinPictureForm, deviation);
  BURIN_BIND(klass, BurinPictureForm, fit);
  BURIN_BIND(klass, BurinPictureForm, layout);
  BURIN_BIND(klass, BurinPictureForm, order);
  BURIN_BIND_CALLBACK(klass, on_changed);
  BURIN_BIND_CALLBACK(klass, on_preset_chosen);
}

static void
burin_picture_form_init(BurinPictureForm *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
