/* Asks where to save the smallest part of a model that has a fault, and tells what came of it. */
#pragma once

#include "document/burin-document-reduce.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* The fault is as for burin_document_reduce(). Dialogs open over the window of @widget. */
void burin_ask_to_reduce(GtkWidget *widget, BurinDocument *document,
                         const BurinRuntimeChoice *first, const BurinRuntimeChoice *second,
                         BurinTolerance tolerance);

G_END_DECLS
