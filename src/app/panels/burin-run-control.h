/* A page's debugger, and what its panels share: it paints the run on the canvas and follows it.
 *
 * Signals: "changed" when the run, the breakpoints or the colouring have; "inputs-changed". */

#pragma once

#include "app/shell/burin-page.h"
#include "debug/burin-debugger.h"
#include "profile/burin-profile.h"

G_BEGIN_DECLS

#define BURIN_TYPE_RUN_CONTROL (burin_run_control_get_type())
G_DECLARE_FINAL_TYPE(BurinRunControl, burin_run_control, BURIN, RUN_CONTROL, GObject)

struct _BurinRunControl {
  GObject parent_instance;
  BurinPage *page; /* weak */
  BurinDocument *document;
  BurinDebugger *debugger; /* another after a reload */
  BurinProfile *profile;   /* the latest, or NULL */
  const char *colouring;   /* interned: "none", "time", or a statistic such as "maximum" */
  double hottest;          /* the largest figure that it shows */
  gboolean follows;        /* the next pause is to be brought into sight */
};

/* The page's own, made on first use. */
BurinRunControl *burin_run_control_get(BurinPage *page);
BurinSessionView *burin_run_control_get_view(BurinRunControl *self);
/* Paints the marks again, and emits "changed". */
void burin_run_control_update(BurinRunControl *self);
void burin_run_control_set_colouring(BurinRunControl *self, const char *colouring);
/* Selects and shows what a snapshot has under @id, unless an edit has removed it since. */
void burin_run_control_reveal(BurinRunControl *self, guint id);
/* After a change to the debugger's set-up. */
void burin_run_control_commit_inputs(BurinRunControl *self);

/* The parts that attach to the page. */
void burin_run_actions_attach(BurinRunControl *control);
void burin_run_controls_attach(BurinRunControl *control);
void burin_run_panel_attach(BurinRunControl *control);
void burin_inputs_panel_attach(BurinRunControl *control);
void burin_tensor_panel_attach(BurinRunControl *control);
void burin_profile_panel_attach(BurinRunControl *control);
void burin_compare_panel_attach(BurinRunControl *control);
/* Asks for the content of an override. */
void burin_show_override_dialog(BurinRunControl *control, BurinValue *value);

/* Tells how writing a file from a widget of a page went; @error may be NULL. */
void burin_report_export(GtkWidget *widget, const char *path, const GError *error);

G_END_DECLS
