/* Holds and copies people's choices of where each input comes from. */

#include "inputs/burin-inputs.h"

#include "inputs/burin-bundle.h"
#include "io/burin-model-state.h"
#include "inputs/burin-input-private.h"

/* Names and paths are any bytes, so they are stored as byte strings. */
#define VERSION_1_TYPE "(a(aysay)a(ayx)aayayu)"
#define VERSION_1_LINE "burin-inputs 1\n"
/* Version 1, and then a dictionary, to which a later release can add without a new version. */
#define STORED_TYPE "(" VERSION_1_TYPE "a{sv})"
#define FORMAT_LINE "burin-inputs 2\n"

static const char *const kind_names[] = {"automatic", "random", "constant",
                                         "range",     "typed",  "file"};
G_STATIC_ASSERT(G_N_ELEMENTS(kind_names) == BURIN_N_INPUT_KINDS);

BurinInputKind
burin_input_kind_from_name(const char *name)
{
  BurinInputKind kind = 0;
  while (kind < BURIN_N_INPUT_KINDS && !g_str_equal(name, kind_names[kind]))
    kind++;
  return kind;
}

static void
spec_free(gpointer data)
{
  g_free(((BurinInputSpec *)data)->text);
  g_free(data);
}

GHashTable *
burin_sizes_copy(GHashTable *sizes)
{
  GHashTable *copy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  if (sizes == NULL)
    return copy;
  GHashTableIter iter;
  gpointer name;
  gpointer size;
  g_hash_table_iter_init(&iter, sizes);
  while (g_hash_table_iter_next(&iter, &name, &size))
    burin_sizes_set(copy, name, *(gint64 *)size);
  return copy;
}

void
burin_sizes_set(GHashTable *sizes, const char *name, gint64 size)
{
  g_hash_table_insert(sizes, g_strdup(name), g_memdup2(&size, sizeof size));
}

BurinInputSetup *
burin_input_setup_new(void)
{
  BurinInputSetup *self = g_new0(BurinInputSetup, 1);
  self->specs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, spec_free);
  self->sizes = burin_sizes_copy(NULL);
  self->bundles = g_ptr_array_new_with_free_func(g_free);
  self->pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
burin_input_setup_free(BurinInputSetup *self)
{
  g_hash_table_unref(self->specs);
  g_hash_table_unref(self->sizes);
  g_ptr_array_unref(self->bundles);
  g_free(self->image);
  g_free(self->sentence);
  g_free(self->tokenizer);
  g_free(self->samples);
  g_hash_table_unref(self->pairs);
  g_free(self->end_tokens);
  g_free(self);
}

const BurinInputSpec *
burin_input_setup_get(const BurinInputSetup *self, const char *name)
{
  static const BurinInputSpec automatic = {.kind = BURIN_INPUT_AUTOMATIC, .text = ""};
  const BurinInputSpec *spec = g_hash_table_lookup(self->specs, name);
  return spec != NULL ? spec : &automatic;
}

void
burin_input_setup_set(BurinInputSetup *self, const char *name, BurinInputKind kind,
                      const char *text)
{
  if (kind == BURIN_INPUT_AUTOMATIC) {
    g_hash_table_remove(self->specs, name);
    return;
  }
  BurinInputSpec spec = {.kind = kind, .text = g_strdup(text != NULL ? text : "")};
  g_hash_table_insert(self->specs, g_strdup(name), g_memdup2(&spec, sizeof spec));
}

gboolean
burin_input_setup_has_choices(const BurinInputSetup *self)
{
  return self->bundles->len > 0 || g_hash_table_size(self->specs) > 0 ||
         (self->sentence != NULL && self->sentence[0] != '\0');
}

static gboolean
is_picture(gpointer name, gpointer value, gpointer data)
{
  const BurinInputSpec *spec = value;

  return spec->kind == BURIN_INPUT_FILE && burin_path_is_picture(spec->text);
}

gboolean
burin_input_setup_has_pictures(const BurinInputSetup *self)
{
  for (guint i = 0; i < self->bundles->len; i++)
    if (burin_path_is_picture(self->bundles->pdata[i]))
      return TRUE;
  return g_hash_table_find(self->specs, is_picture, NULL) != NULL;
}

void
burin_input_setup_set_size(BurinInputSetup *self, const char *name, gint64 size)
{
  if (size < 0)
    g_hash_table_remove(self->sizes, name);
  else
    burin_sizes_set(self->sizes, name, size);
}

static GVariant *
write_version_1(const BurinInputSetup *self)
{
  GVariantBuilder specs;
  GVariantBuilder sizes;
  GHashTableIter iter;
  gpointer name;
  gpointer value;
  g_variant_builder_init(&specs, G_VARIANT_TYPE("a(aysay)"));
  g_hash_table_iter_init(&iter, self->specs);
  while (g_hash_table_iter_next(&iter, &name, &value)) {
    BurinInputSpec *spec = value;
    g_variant_builder_add(&specs, "(^ays^ay)", name, kind_names[spec->kind], spec->text);
  }
  g_variant_builder_init(&sizes, G_VARIANT_TYPE("a(ayx)"));
  g_hash_table_iter_init(&iter, self->sizes);
  while (g_hash_table_iter_next(&iter, &name, &value))
    g_variant_builder_add(&sizes, "(^ayx)", name, *(gint64 *)value);
  const char *const *bundles = self->bundles->len > 0 ? (const char *const *)self->bundles->pdata
                                                      : (const char *const[]){NULL};
  return g_variant_new("(a(aysay)a(ayx)@aay^ayu)", &specs, &sizes,
                       g_variant_new_bytestring_array(bundles, self->bundles->len),
                       self->image != NULL ? self->image : "", self->seed);
}

static BurinInputSetup *
read_version_1(GVariant *stored)
{
  BurinInputSetup *self = burin_input_setup_new();
  g_autoptr(GVariantIter) specs = NULL;
  g_autoptr(GVariantIter) sizes = NULL;
  g_autofree const char **bundles = NULL;
  g_variant_get(stored, "(a(aysay)a(ayx)^a&ay^ayu)", &specs, &sizes, &bundles, &self->image,
                &self->seed);
  const char *name;
  const char *kind;
  const char *text;
  gint64 size;
  while (g_variant_iter_next(specs, "(^&ay&s^&ay)", &name, &kind, &text))
    if (burin_input_kind_from_name(kind) < BURIN_N_INPUT_KINDS)
      burin_input_setup_set(self, name, burin_input_kind_from_name(kind), text);
  while (g_variant_iter_next(sizes, "(^&ayx)", &name, &size))
    burin_input_setup_set_size(self, name, size);
  for (const char **path = bundles; *path != NULL; path++)
    g_ptr_array_add(self->bundles, g_strdup(*path));
  return self;
}

static const struct {
  const char *key;
  glong offset;
} stored_texts[] = {
    {"sentence", G_STRUCT_OFFSET(BurinInputSetup, sentence)},
    {"tokenizer", G_STRUCT_OFFSET(BurinInputSetup, tokenizer)},
    {"samples", G_STRUCT_OFFSET(BurinInputSetup, samples)},
    {"end-tokens", G_STRUCT_OFFSET(BurinInputSetup, end_tokens)},
};

static GVariant *
to_variant(const BurinInputSetup *self)
{
  GVariantDict more;
  g_variant_dict_init(&more, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(stored_texts); i++) {
    const char *text = G_STRUCT_MEMBER(char *, self, stored_texts[i].offset);
    if (text != NULL)
      g_variant_dict_insert(&more, stored_texts[i].key, "^ay", text);
  }
  g_variant_dict_insert(&more, "sample-rate", "u", self->sample_rate);

  GVariantBuilder pairs;
  GHashTableIter iter;
  gpointer input;
  gpointer output;
  g_variant_builder_init(&pairs, G_VARIANT_TYPE("a(ayay)"));
  g_hash_table_iter_init(&iter, self->pairs);
  while (g_hash_table_iter_next(&iter, &input, &output))
    g_variant_builder_add(&pairs, "(^ay^ay)", input, output);
  g_variant_dict_insert_value(&more, "pairs", g_variant_builder_end(&pairs));
  return g_variant_ref_sink(
      g_variant_new("(@r@a{sv})", write_version_1(self), g_variant_dict_end(&more)));
}

static BurinInputSetup *
from_variant(GVariant *stored)
{
  g_autoptr(GVariant) version_1 = g_variant_get_child_value(stored, 0);
  g_autoptr(GVariant) more = g_variant_get_child_value(stored, 1);
  BurinInputSetup *self = read_version_1(version_1);
  for (gsize i = 0; i < G_N_ELEMENTS(stored_texts); i++)
    g_variant_lookup(more, stored_texts[i].key, "^ay",
                     G_STRUCT_MEMBER_P(self, stored_texts[i].offset));
  g_variant_lookup(more, "sample-rate", "u", &self->sample_rate);

  g_autoptr(GVariantIter) pairs = NULL;
  char *input;
  char *output;
  if (g_variant_lookup(more, "pairs", "a(ayay)", &pairs))
    while (g_variant_iter_next(pairs, "(^ay^ay)", &input, &output))
      g_hash_table_insert(self->pairs, input, output);
  return self;
}

BurinInputSetup *
burin_input_setup_copy(const BurinInputSetup *self)
{
  g_autoptr(GVariant) stored = to_variant(self);
  return from_variant(stored);
}

BurinInputSetup *
burin_input_setup_recall(const char *model_path)
{
  g_autoptr(GVariant) stored =
      burin_model_state_read("inputs", model_path, FORMAT_LINE, STORED_TYPE);
  if (stored != NULL)
    return from_variant(stored);
  stored = burin_model_state_read("inputs", model_path, VERSION_1_LINE, VERSION_1_TYPE);
  return stored != NULL ? read_version_1(stored) : burin_input_setup_new();
}

gboolean
burin_input_setup_remember(const BurinInputSetup *self, const char *model_path, GError **error)
{
  g_autoptr(GVariant) stored = to_variant(self);
  return burin_model_state_write("inputs", model_path, FORMAT_LINE, stored, error);
}
