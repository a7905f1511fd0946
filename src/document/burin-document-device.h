/* The device that a document is held against. While it has one, the nodes that the device lacks are
 * errors of its analysis. This is no edit: it has no undo, and is not saved. */
#pragma once

#include "document/burin-document.h"
#include "edit/target/burin-target.h"

G_BEGIN_DECLS

/* NULL if there is none. */
BurinTarget *burin_document_get_device(BurinDocument *self);
/* Adds its own reference; NULL forgets it. "analysed" follows. */
void burin_document_set_device(BurinDocument *self, BurinTarget *target);

G_END_DECLS
