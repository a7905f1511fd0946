/* Looks up and reads the generated table of signatures. */

#include "ops/schema/burin-signature.h"

#include "model/burin-entries.h"

#include "ops/schema/burin-signature-table.inc"

static gboolean
mask_allows(guint32 mask, const BurinType *tensor)
{
  if (tensor && tensor->kind != BURIN_KIND_TENSOR)
    return FALSE;
  if (tensor == NULL || tensor->dtype == BURIN_DTYPE_UNDEFINED)
    return mask != 0;
  return (guint)tensor->dtype < BURIN_N_DTYPES && (mask >> tensor->dtype & 1);
}

static gboolean
maps_allow(const guint32 *masks, const BurinType *map)
{
  gboolean any_key = map->dtype == BURIN_DTYPE_UNDEFINED;
  return ((any_key || map->dtype == BURIN_DTYPE_INT64) && mask_allows(masks[0], map->item)) ||
         ((any_key || map->dtype == BURIN_DTYPE_STRING) && mask_allows(masks[1], map->item));
}

gboolean
burin_type_set_allows(const BurinTypeSet *set, const BurinType *type)
{
  if (type == NULL)
    return TRUE;
  const BurinType *item = type->item;
  switch (type->kind) {
  case BURIN_KIND_TENSOR:
    return mask_allows(set->tensors, type);
  case BURIN_KIND_SPARSE_TENSOR:
    return set->sparse_tensors != 0;
  case BURIN_KIND_MAP:
    return maps_allow(set->maps, type);
  case BURIN_KIND_SEQUENCE:
    if (item == NULL)
      return set->sequences || set->map_sequences[0] || set->map_sequences[1];
    return item->kind == BURIN_KIND_MAP ? maps_allow(set->map_sequences, item)
                                        : mask_allows(set->sequences, item);
  case BURIN_KIND_OPTIONAL:
    if (item && item->kind == BURIN_KIND_SEQUENCE)
      return mask_allows(set->optional_sequences, item->item);
    return mask_allows(set->optional_tensors, item);
  default:
    return FALSE;
  }
}

char *
burin_type_set_to_string(const BurinTypeSet *set)
{
  const struct {
    guint32 mask;
    const char *format;
  } forms[] = {
      {set->tensors, "%s"},
      {set->sequences, "seq(%s)"},
      {set->optional_tensors, "optional(%s)"},
      {set->optional_sequences, "optional(seq(%s))"},
      {set->maps[0], "map(int64,%s)"},
      {set->maps[1], "map(string,%s)"},
      {set->map_sequences[0], "seq(map(int64,%s))"},
      {set->map_sequences[1], "seq(map(string,%s))"},
      {set->sparse_tensors, "sparse(%s)"},
  };
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < G_N_ELEMENTS(forms); i++)
    for (int dtype = 0; dtype < BURIN_N_DTYPES; dtype++)
      if (forms[i].mask >> dtype & 1) {
        g_string_append(text, text->len ? ", " : "");
        g_string_append_printf(text, forms[i].format, burin_dtype_name(dtype));
      }
  return g_string_free(text, FALSE);
}

BurinAttribute *
burin_attribute_spec_dup_default(const BurinAttributeSpec *spec)
{
  if (!spec->has_default)
    return NULL;
  if (spec->kind == BURIN_ATTRIBUTE_INT)
    return burin_attribute_new_int(spec->name, spec->i);
  if (spec->kind == BURIN_ATTRIBUTE_FLOAT)
    return burin_attribute_new_float(spec->name, spec->f);
  if (spec->kind == BURIN_ATTRIBUTE_STRING)
    return burin_attribute_new_string(spec->name, spec->s);
  if (spec->kind == BURIN_ATTRIBUTE_INTS)
    return burin_attribute_new(spec->name, spec->kind, spec->n, spec->ints);

  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (int i = 0; i < spec->n; i++)
    g_ptr_array_add(items, g_bytes_new_static(spec->strings[i], strlen(spec->strings[i])));
  return burin_attribute_new(spec->name, spec->kind, items->len, items->pdata);
}

/* Every node is looked up several times, and most steps of a search end at the first letter. */
static inline int
compare_names(const char *a, const char *b)
{
  return *a != *b || !*a ? (guchar)*a - (guchar)*b : strcmp(a, b);
}

static inline int
compare_operator(const BurinSignature *signature, const char *domain, const char *op_type)
{
  int order = compare_names(signature->domain, domain);
  return order ? order : compare_names(signature->name, op_type);
}

static const BurinSignature *
search(const BurinSignature *table, guint count, const char *domain, const char *op_type, int opset)
{
  domain = burin_domain_normalize(domain);
  guint low = 0;
  guint high = count;
  while (low < high) {
    guint middle = (low + high) / 2;
    int order = compare_operator(&table[middle], domain, op_type);
    if (order < 0 || (order == 0 && table[middle].since <= opset))
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && compare_operator(&table[low - 1], domain, op_type) == 0 ? &table[low - 1]
                                                                            : NULL;
}

const BurinSignature *
burin_signature_lookup(const char *domain, const char *op_type, int opset)
{
  return search(signatures, G_N_ELEMENTS(signatures), domain, op_type, opset);
}

const BurinSignature *
burin_signature_lookup_any(const char *domain, const char *op_type, int opset)
{
  const BurinSignature *standard = burin_signature_lookup(domain, op_type, opset);
  if (standard)
    return standard;
  /* ONNX Runtime takes its own domains as imported. */
  if (opset == 0 && *burin_domain_normalize(domain))
    opset = G_MAXINT;
  return search(runtime_signatures, G_N_ELEMENTS(runtime_signatures), domain, op_type, opset);
}

const BurinSignature *
burin_signature_lookup_for_new_node(const char *domain, const char *op_type, int opset)
{
  return burin_signature_lookup(domain, op_type, G_MAXINT)
             ? burin_signature_lookup(domain, op_type, opset)
             : burin_signature_lookup_any(domain, op_type, opset);
}

const BurinSignature *
burin_signatures_get_runtime(guint *count)
{
  *count = G_N_ELEMENTS(runtime_signatures);
  return runtime_signatures;
}

const BurinSignature *
burin_signatures_get_all(guint *count)
{
  *count = G_N_ELEMENTS(signatures);
  return signatures;
}

static void
add_usable(GPtrArray *found, const BurinSignature *table, guint count, const char *domain,
           int opset)
{
  for (guint i = 0; i < count; i++)
    if (!table[i].deprecated &&
        burin_signature_lookup_for_new_node(domain, table[i].name, opset) == &table[i])
      g_ptr_array_add(found, (gpointer)&table[i]);
}

GPtrArray *
burin_signatures_dup_for_opset(const char *domain, int opset)
{
  GPtrArray *found = g_ptr_array_new();
  add_usable(found, signatures, G_N_ELEMENTS(signatures), domain, opset);
  add_usable(found, runtime_signatures, G_N_ELEMENTS(runtime_signatures), domain, opset);
  return found;
}

static int
find_newest_opset(const char *domain)
{
  int newest = 0;
  for (guint i = 0; i < G_N_ELEMENTS(signatures); i++)
    if (signatures[i].since > newest && g_str_equal(signatures[i].domain, domain))
      newest = signatures[i].since;
  return newest;
}

int
burin_domain_get_newest_opset(const char *domain)
{
  /* The builder asks for each node that it makes. */
  static gsize of_default_domain;
  if (g_once_init_enter(&of_default_domain))
    g_once_init_leave(&of_default_domain, find_newest_opset(""));
  domain = burin_domain_normalize(domain);
  return *domain ? find_newest_opset(domain) : (int)of_default_domain;
}

static const BurinParam *
param_at(const BurinParam *list, guint count, guint index)
{
  if (index < count)
    return &list[index];
  return count > 0 && list[count - 1].arity >= BURIN_PARAM_VARIADIC ? &list[count - 1] : NULL;
}

const BurinParam *
burin_signature_get_input(const BurinSignature *self, guint index)
{
  return param_at(self->inputs, self->n_inputs, index);
}

const BurinParam *
burin_signature_get_output(const BurinSignature *self, guint index)
{
  return param_at(self->outputs, self->n_outputs, index);
}

const BurinAttributeSpec *
burin_signature_find_attribute(const BurinSignature *self, const char *name)
{
  for (int i = 0; i < self->n_attributes; i++)
    if (g_str_equal(self->attributes[i].name, name))
      return &self->attributes[i];
  return NULL;
}
