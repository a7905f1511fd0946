/* A copy of a model whose inputs and outputs say all that a request does, since those are all that
 * another runtime can be told. A request for the model as it is changes nothing but names. */
#pragma once

#include "io/data/burin-tensor-file.h"
#include "run/runtimes/burin-run-request.h"

G_BEGIN_DECLS

typedef struct {
  BurinModel *model;     /* with the ids of the original */
  GPtrArray *feeds;      /* BurinNamedDatum */
  GHashTable *outputs;   /* id of a wanted value → the name of the output that gives it */
  GHashTable *obstacles; /* id of a wanted value → why no output can give it */
  gboolean is_idle;      /* all that is wanted is given or stored */
} BurinTailoredModel;

BurinTailoredModel *burin_tailored_model_new(const BurinRunRequest *request, GError **error);
void burin_tailored_model_free(BurinTailoredModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTailoredModel, burin_tailored_model_free)
/* For a request that differs from the first only in its inputs. */
void burin_tailored_model_renew_feeds(BurinTailoredModel *self, const BurinRunRequest *request);

/* Whether an output says that its value lies in a branch or a loop that was not run. */
gboolean burin_datum_is_stand_in(BurinDatum *datum);

G_END_DECLS
