/* The set of samples that the window's panels share, which is kept in the set-up of the inputs. */
#pragma once

#include "app/widgets/burin-panel.h"
#include "samples/burin-sample-walk.h"

G_BEGIN_DECLS

typedef void (*BurinSamplesChosenFunc)(gpointer panel);

/* Asks for a folder, or else for a text file. It remembers the answer, and then calls @chosen. */
void burin_choose_samples(gpointer panel, gboolean wants_folder, BurinSamplesChosenFunc chosen);
/* The last part of the chosen path, fit for a button; or NULL if none is chosen. */
char *burin_dup_samples_title(BurinDocument *document);

/* The present set-up, for a job that goes through its samples. */
BurinInputSetup *burin_dup_setup_for_samples(BurinDocument *document);
/* Options by which the walk shows its progress in @job, and can be cancelled. They borrow the rest.
 */
BurinSampleOptions burin_job_make_sample_options(BurinJob *job, const BurinInputSetup *setup,
                                                 const char *model_path);
/* Has @job cancelled too when @other is, so that one whose result nobody wants any more ends. */
void burin_job_cancel_with(BurinJob *job, GCancellable *other);

G_END_DECLS
