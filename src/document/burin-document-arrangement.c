/* A document's notes, groups and moved boxes, which are written beside its file as they are made.
 */
#include "document/burin-document-private.h"

#include "arrangement/burin-arrangement-file.h"

#include <glib/gi18n-lib.h>

static void
take_arrangement(BurinDocument *self, BurinArrangement *arrangement)
{
  g_clear_pointer(&self->arrangement, burin_arrangement_unref);
  self->arrangement = arrangement;
  burin_document_update_groups(self);
}

/* Takes what the file holds if that is news, as when another window has written it. */
static void
read_file(BurinDocument *self)
{
  g_clear_error(&self->arrangement_error);
  if (self->path == NULL)
    return;

  g_autoptr(BurinArrangement) stored =
      burin_arrangement_load(self->path, self->model, &self->arrangement_error);

  if (stored == NULL)
    return;

  g_autofree char *text = burin_arrangement_to_json(stored);

  if (g_strcmp0(text, self->stored_arrangement) == 0)
    return;
  g_free(self->stored_arrangement);
  self->stored_arrangement = g_steal_pointer(&text);
  take_arrangement(self, g_steal_pointer(&stored));
}

/* A file that cannot be read may be a later Burin's, and so is never replaced. */
static void
write_file(BurinDocument *self)
{
  g_autoptr(GError) error = NULL;

  if (self->path == NULL)
    return;
  if (self->arrangement_error == NULL &&
      burin_arrangement_save(self->arrangement, self->path, &error)) {
    g_free(self->stored_arrangement);
    self->stored_arrangement = burin_arrangement_to_json(self->arrangement);
    return;
  }
  burin_document_toast(self, _("Notes and positions will be lost when the model is closed. %s"),
                       (error != NULL ? error : self->arrangement_error)->message);
}

void
burin_document_attach_arrangement(BurinDocument *self, BurinModel *earlier)
{
  BurinArrangement *arrangement = self->arrangement != NULL
                                      ? burin_arrangement_copy(self->arrangement)
                                      : burin_arrangement_new();

  burin_arrangement_attach(arrangement, self->model, earlier);
  take_arrangement(self, arrangement);
  self->n_arranged_ids = burin_model_get_n_ids(self->model);
  read_file(self);
}

void
burin_document_update_arrangement(BurinDocument *self)
{
  if (self->arrangement->pins->len > 0) {
    BurinArrangement *arrangement = burin_arrangement_copy(self->arrangement);

    burin_arrangement_follow_edit(arrangement, self->model, self->n_arranged_ids);
    take_arrangement(self, arrangement);
  }
  self->n_arranged_ids = burin_model_get_n_ids(self->model);
}

void
burin_document_save_arrangement(BurinDocument *self, BurinModel *saved, gboolean is_other_file)
{
  g_autoptr(BurinArrangement) replaced = NULL;

  if (is_other_file && self->arrangement->pins->len > 0) {
    g_clear_error(&self->arrangement_error);
    replaced = burin_arrangement_load(self->path, saved, &self->arrangement_error);
  } else {
    /* What is beside a replaced file holds for its next export, which this one may well be. */
    if (is_other_file)
      g_clear_pointer(&self->stored_arrangement, g_free);
    read_file(self);
  }
  if (self->arrangement->pins->len == 0)
    return;

  BurinArrangement *arrangement = burin_arrangement_copy(self->arrangement);

  /* Positions and groups are this picture's, but no one's words are thrown away. */
  if (replaced != NULL)
    burin_arrangement_add_notes_of(arrangement, replaced);
  burin_arrangement_take_names(arrangement, saved);
  take_arrangement(self, arrangement);
  write_file(self);
  g_signal_emit_by_name(self, "arranged");
}

BurinArrangement *
burin_document_get_arrangement(BurinDocument *self)
{
  return self->arrangement;
}

const GError *
burin_document_get_arrangement_error(BurinDocument *self)
{
  return self->arrangement_error;
}

BurinArrangement *
burin_document_begin_arranging(BurinDocument *self)
{
  read_file(self);
  return burin_arrangement_copy(self->arrangement);
}

void
burin_document_set_arrangement(BurinDocument *self, BurinArrangement *arrangement)
{
  take_arrangement(self, burin_arrangement_ref(arrangement));
  write_file(self);
  burin_document_prune_selection(self);
  g_signal_emit_by_name(self, "arranged");
}
