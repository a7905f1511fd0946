/* What burin-inputs-panel.c shares with burin-input-row.c, which makes its rows. */
#pragma once

#include "app/running/burin-inputs-panel.h"
#include "document/burin-document-run.h"

G_BEGIN_DECLS

#define BURIN_INPUT_FILES                                                                          \
  "*.npy;*.npz;*.pb;*.csv;*.tsv;*.txt;*.json;*.png;*.jpg;*.jpeg;*.jpe;*.jfif;*.webp;*.bmp;*.gif;"  \
  "*.tif;*.tiff;*.wav;*.flac;*.ogg;*.oga;*.opus;*.mp3;*.aif;*.aiff;*.au;*.caf"

struct _BurinInputsPanel {
  BurinPanel parent_instance;

  AdwBin *runtime;
  GtkBox *form;
  GtkLabel *notices;
  GtkWidget *empty;
  GtkListBox *list;
  GtkButton *more;
  AdwBin *pictures;
  GtkWidget *sound;
  GtkSpinButton *sample_rate;
  GtkListBox *sizes;
  AdwActionRow *bundle;
  GtkWidget *unload;
  GtkSpinButton *seed;

  BurinDocumentRun *run; /* NULL while the panel is being built or taken apart */
  GPtrArray *rows;
  GPtrArray *size_spins;
  guint n_wanted;  /* rows, not counting those that need attention */
  char *signature; /* of the inputs that the rows were made for */
  gboolean is_updating;
};

typedef struct {
  BurinInputsPanel *panel;
  guint index;
  char *name;
  GtkWidget *box;
  GtkDropDown *kind;
  GtkEditable *text;
  GtkLabel *status;
} BurinInputRow;

BurinInputSetup *burin_inputs_panel_get_setup(BurinInputsPanel *self);
/* Whether a change of a control is the user's. */
gboolean burin_inputs_panel_is_live(BurinInputsPanel *self);
void burin_inputs_panel_set_spec(BurinInputsPanel *self, const char *name, BurinInputKind kind,
                                 const char *text);

/* @index is that of @input among the inputs. */
void burin_inputs_panel_add_row(BurinInputsPanel *self, const BurinInput *input, guint index);
void burin_input_row_update(BurinInputRow *row, const BurinInput *input);
void burin_input_row_free(gpointer row);

/* Gives @widget its name, @prefix and @name, and its accessible name, @name and @role. */
void burin_name_input_control(gpointer widget, const char *prefix, const char *name,
                              const char *role);

G_END_DECLS
