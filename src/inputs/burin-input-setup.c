/* Holds and copies people's choices of where each input comes from. */

#include "inputs/burin-inputs.h"

#include "inputs/burin-bundle.h"
#include "io/burin-model-state.h"
#include "inputs/burin-input-private.h"

/* Names and paths are any bytes, so they are stored as byte strings. */
#define STORED_TYPE "(a(aysay)a(ayx)aayayu)"
#define FORMAT_LINE "burin-inputs 1\n"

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
  return self;
}

void
burin_input_setup_free(BurinInputSetup *self)
{
  g_hash_table_unref(self->specs);
  g_hash_table_unref(self->sizes);
  g_ptr_array_unref(self->bundles);
  g_free(self->image);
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
  return self->bundles->len > 0 || g_hash_table_size(self->specs) > 0;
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
to_variant(const BurinInputSetup *self)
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
  return g_variant_ref_sink(
      g_variant_new("(a(aysay)a(ayx)@aay^ayu)", &specs, &sizes,
                    g_variant_new_bytestring_array(bundles, self->bundles->len),
                    self->image != NULL ? self->image : "", self->seed));
}

static BurinInputSetup *
from_variant(GVariant *stored)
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
  return stored != NULL ? from_variant(stored) : burin_input_setup_new();
}

gboolean
burin_input_setup_remember(const BurinInputSetup *self, const char *model_path, GError **error)
{
  g_autoptr(GVariant) stored = to_variant(self);
  return burin_model_state_write("inputs", model_path, FORMAT_LINE, stored, error);
}
