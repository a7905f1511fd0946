/* Makes and searches the small tables of metadata, opsets and parameters. */
#include "model/burin-entries.h"

static BurinEntry
copy_entry(BurinEntry entry)
{
  return (BurinEntry){g_strdup(entry.key ? entry.key : ""), g_strdup(entry.text ? entry.text : ""),
                      entry.number};
}

BurinEntries *
burin_entries_new(guint length, const BurinEntry *entries)
{
  if (length == 0)
    return NULL;
  BurinEntries *self = g_atomic_rc_box_alloc(sizeof *self + (gsize)length * sizeof *entries);
  self->length = length;
  for (guint i = 0; i < length; i++)
    self->at[i] = copy_entry(entries[i]);
  return self;
}

BurinEntries *
burin_entries_ref(BurinEntries *self)
{
  return self ? g_atomic_rc_box_acquire(self) : NULL;
}

static void
clear_entries(gpointer data)
{
  BurinEntries *self = data;
  for (guint i = 0; i < self->length; i++) {
    g_free((char *)self->at[i].key);
    g_free((char *)self->at[i].text);
  }
}

void
burin_entries_unref(BurinEntries *self)
{
  if (self)
    g_atomic_rc_box_release_full(self, clear_entries);
}

const BurinEntry *
burin_entries_find(const BurinEntries *self, const char *key)
{
  for (guint i = 0; i < burin_entries_length(self); i++)
    if (g_str_equal(self->at[i].key, key))
      return &self->at[i];
  return NULL;
}

static BurinEntries *
replace(const BurinEntries *self, const char *key, const BurinEntry *entry)
{
  g_autofree BurinEntry *kept = g_new(BurinEntry, burin_entries_length(self) + 1);
  guint length = 0;
  for (guint i = 0; i < burin_entries_length(self); i++) {
    if (!g_str_equal(self->at[i].key, key))
      kept[length++] = self->at[i];
    else if (entry)
      kept[length++] = *g_steal_pointer(&entry);
  }
  if (entry)
    kept[length++] = *entry;
  return burin_entries_new(length, kept);
}

BurinEntries *
burin_entries_with(const BurinEntries *self, BurinEntry entry)
{
  return replace(self, entry.key, &entry);
}

BurinEntries *
burin_entries_without(const BurinEntries *self, const char *key)
{
  return replace(self, key, NULL);
}

const char *
burin_domain_normalize(const char *domain)
{
  return !domain || (*domain && g_str_equal(domain, "ai.onnx")) ? "" : domain;
}

const BurinEntry *
burin_opsets_find(const BurinEntries *opsets, const char *domain)
{
  domain = burin_domain_normalize(domain);
  for (guint i = burin_entries_length(opsets); i-- > 0;)
    if (g_str_equal(burin_domain_normalize(opsets->at[i].key), domain))
      return &opsets->at[i];
  return NULL;
}

gboolean
burin_entries_equal(const BurinEntries *a, const BurinEntries *b)
{
  if (burin_entries_length(a) != burin_entries_length(b))
    return FALSE;
  for (guint i = 0; i < burin_entries_length(a); i++)
    if (!g_str_equal(a->at[i].key, b->at[i].key) || !g_str_equal(a->at[i].text, b->at[i].text) ||
        a->at[i].number != b->at[i].number)
      return FALSE;
  return TRUE;
}
