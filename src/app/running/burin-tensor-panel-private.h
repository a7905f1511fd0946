/* What the files of the Values panel share. burin-tensor-source.c finds and loads what the
 * selection stands for, burin-tensor-panel.c shows it, burin-tensor-classes.c names classes,
 * and burin-tensor-tokens.c labels tokens. */

#pragma once

#include "analysis/burin-quantised-weight.h"
#include "app/sound/burin-sound-view.h"
#include "app/widgets/burin-chart-view.h"
#include "app/widgets/burin-number-grid.h"
#include "app/running/burin-tensor-panel.h"
#include "app/running/burin-token-axes.h"
#include "document/burin-document-run.h"
#include "app/widgets/burin-slice-bar.h"

G_BEGIN_DECLS

#define BURIN_N_FIGURES 7

typedef struct _BurinTokenSource BurinTokenSource;

struct _BurinTensorPanel {
  BurinPanel parent_instance;

  GtkDropDown *choice;
  GtkDropDown *mode;
  GtkLabel *type;
  GtkLabel *place;
  GtkLabel *item_label;
  GtkLabel *cursor;
  GtkSpinButton *pass;
  GtkSpinButton *item;
  GtkCheckButton *raw;
  GtkWidget *pass_row;
  GtkWidget *item_row;
  GtkWidget *tools;
  GtkWidget *side;
  AdwStatusPage *empty;
  GtkWidget *start;
  GtkWidget *evaluate;
  GtkWidget *chart_window;
  GtkWidget *name_classes;
  GtkGrid *figures;
  GtkButton *figure_buttons[BURIN_N_FIGURES];
  GtkStack *stack;
  BurinSliceBar *slice_bar;
  BurinNumberGrid *grid;
  BurinChartView *chart;
  BurinSoundView *sound;
  BurinDocumentRun *run; /* NULL while the panel is being built or taken apart */
  gboolean is_updating;

  GArray *choices;     /* the ids of the values around the selection */
  guint asked_id;      /* the value that another runtime was last asked for in vain, or is being */
  guint value_id;      /* the one on show */
  gboolean is_chosen;  /* by the user, and so it stays while the selection does */
  BurinRecord *latest; /* its latest record, or NULL */
  BurinRecord *record; /* what the content comes from: this, */
  BurinWeight *weight; /* or this */
  BurinQuantisedWeight *quantised; /* how that is turned into numbers, or NULL */
  gboolean is_waiting;             /* for a pause, to compute a dropped value again */
  GCancellable *loading;
  GCancellable *charting;

  BurinDatum *datum;
  BurinSlice slice; /* owns its tensor: the datum, or an item of it */
  BurinStats stats;
  gboolean has_stats;
  GStrv class_names;
  GCancellable *naming;
  gboolean is_mode_chosen; /* by the user; else it follows the tensor */

  BurinTokenSource *asked_source; /* the latest, which may still be loading */
  BurinTokenSource *token_source; /* the latest that is loaded */
  GCancellable *tokenizing;
  BurinTokenAxes *token_axes; /* of the slice's tensor, or NULL */
};

/* Follows the selection and the run. */
void burin_tensor_panel_refresh(BurinTensorPanel *self);
void burin_tensor_panel_load_pass(BurinTensorPanel *self);
void burin_tensor_panel_load_item(BurinTensorPanel *self);

/* Either may be NULL. Without a tensor, @hint shows in its place. */
void burin_tensor_panel_show(BurinTensorPanel *self, BurinTensor *tensor, const BurinStats *stats,
                             const char *hint);
/* Shows the same again. */
void burin_tensor_panel_show_content(BurinTensorPanel *self);

/* Reads the class names in a configuration beside the model, if there is one. */
void burin_tensor_panel_find_class_names(BurinTensorPanel *self);
void burin_tensor_panel_ask_for_class_names(BurinTensorPanel *self);
/* Whether what is on show seems to be a classifier's result. */
gboolean burin_tensor_panel_shows_scores(BurinTensorPanel *self);

/* Loads the tokenizer of the run, if it has one, and then shows the tensor again. */
void burin_tensor_panel_follow_tokens(BurinTensorPanel *self);
void burin_tensor_panel_forget_tokens(BurinTensorPanel *self);
/* For a new tensor in the slice. TRUE if it is logits, and the slice was moved to their end. */
gboolean burin_tensor_panel_find_token_axes(BurinTensorPanel *self, gboolean has_new_shape);
gboolean burin_tensor_panel_shows_logits(BurinTensorPanel *self);
/* If it does: lets the slice run along the vocabulary alone, or along the usual axes. */
void burin_tensor_panel_arrange_logits(BurinTensorPanel *self, gboolean as_words);

/* Cancels the work that @cancellable is for, and puts a fresh one in its place. */
GCancellable *burin_cancellable_renew(GCancellable **cancellable);

G_END_DECLS
