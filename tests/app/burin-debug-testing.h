/* What the tests of the debugging panels share. They run under with_references.py. */
#pragma once

#include "burin-app-testing.h"

#include "app/widgets/burin-table.h"
#include "app/widgets/burin-chart-view.h"
#include "app/widgets/burin-number-grid.h"
#include "document/burin-document-run.h"

/* Copies the references into the fixture's folder, opens one with no remembered inputs, and gives
 * its input @name the file @input. */
void burin_test_open_reference(BurinFixture *f, const char *model, const char *name,
                               const char *input);

/* In a window of its own, which the caller destroys. */
GtkWindow *burin_test_show_alone(BurinFixture *f, GtkWidget *widget);

BurinSessionView *burin_test_get_view(BurinFixture *f);
/* Until the debugger and the window are idle. */
void burin_test_finish(BurinFixture *f);
/* Presses each of the keys, and waits after each. */
void burin_test_press(BurinFixture *f, const char *keys);
/* Selects the node or value. */
void burin_test_select(BurinFixture *f, const char *name);
/* Picks a row of the named drop-down. */
void burin_test_choose(BurinFixture *f, const char *name, guint position);

const char *burin_test_label(const char *name);
char *burin_test_dup_row(const char *name, guint position);
#define burin_assert_contains(text, part)                                                          \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (strstr(text, part) == NULL)                                                                \
      g_assert_cmpstr(text, ==, part);                                                             \
  }                                                                                                \
  G_STMT_END
void burin_test_assert_row(const char *name, guint position, const char *part);
/* A row of the Debug panel's inputs and outputs, as its name, a comma and its summary. */
void burin_test_assert_operand(int position, const char *part);

/* What the Values panel's grid holds, once it holds anything. */
BurinTensor *burin_test_get_shown(void);
/* Compares that with the array @name of the references' @file; with its @index along the first
 * axis, unless that is negative. */
void burin_test_assert_shown(BurinFixture *f, const char *file, const char *name, gint64 index);
/* The text that the chart gives for a point; @target may be NULL. */
char *burin_test_pick(gpointer chart_view, double x, double y, gint64 *target);
