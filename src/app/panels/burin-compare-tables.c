/* Describes and orders the rows for changes of structure, differences of values, and times. */
#include "app/panels/burin-compare-tables.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* In the order of the columns in the panel's template. */
enum { CHANGE_KIND, CHANGE_NAME, CHANGE_DETAIL };
enum { VALUE_NAME, ABSOLUTE, RELATIVE, SCALED, COSINE };

/* One figure of both models' timing. */
typedef struct {
  const char *name;
  double first;
  double second;
  gboolean is_count;
} TimingFigure;

static void
describe_change(gpointer record, BurinRowContent *content, gpointer data)
{
  static const char *const icons[] = {"list-remove-symbolic", "list-add-symbolic",
                                      "document-edit-symbolic"};
  static const char *const styles[] = {"error", "success", "warning"};
  static const char *const words[] = {N_("removed"), N_("added"), N_("changed")};
  const BurinChange *change = record;

  content->icon = icons[change->kind];
  content->icon_class = styles[change->kind];
  content->cells[CHANGE_KIND] = g_strdup(_(words[change->kind]));
  content->note = g_strdup(change->subject);
  content->cells[CHANGE_NAME] = g_strdup(change->name);
  content->cells[CHANGE_DETAIL] = g_strdup(change->detail);
  content->tooltip = g_strjoin("\n", change->name, change->detail, NULL);
}

static int
order_changes(gpointer first, gpointer second, guint column, gpointer data)
{
  const BurinChange *a = first;
  const BurinChange *b = second;

  if (column == CHANGE_NAME)
    return strverscmp(a->name, b->name);
  if (column == CHANGE_DETAIL)
    return g_strcmp0(a->detail, b->detail);
  return a->kind != b->kind ? BURIN_ORDER(a->kind, b->kind) : strcmp(a->subject, b->subject);
}

void
burin_changes_table_bind(BurinTable *table)
{
  burin_table_bind(table, describe_change, order_changes, NULL);
}

/* NULL if it has neither rows nor any noise. */
static char *
dup_fidelity(const BurinFidelity *fidelity)
{
  g_autofree char *sqnr = burin_format_sqnr(burin_fidelity_get_sqnr(fidelity));
  g_autofree char *agreement = burin_format_agreement(burin_fidelity_get_agreement(fidelity));

  if (fidelity->n_rows > 0)
    return g_strdup_printf(_("%s, top-1 %s"), sqnr, agreement);
  return fidelity->noise > 0 ? g_steal_pointer(&sqnr) : NULL;
}

void
burin_append_lowest_fidelity(GString *text, const BurinValueComparison *values)
{
  const BurinDeviation *lowest = NULL;

  for (guint i = 0; i < values->deviations->len; i++) {
    const BurinDeviation *deviation = values->deviations->pdata[i];
    double sqnr = burin_fidelity_get_sqnr(&deviation->fidelity);

    if (deviation->is_output &&
        sqnr < (lowest != NULL ? burin_fidelity_get_sqnr(&lowest->fidelity) : INFINITY))
      lowest = deviation;
  }

  g_autofree char *figures = lowest != NULL ? dup_fidelity(&lowest->fidelity) : NULL;

  if (figures != NULL)
    g_string_append_printf(text, _(" The noisiest output is “%s”: SQNR %s."), lowest->name,
                           figures);
}

static void
describe_deviation(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinDeviation *deviation = record;

  content->icon = deviation->is_close ? "object-select-symbolic" : "dialog-warning-symbolic";
  content->icon_class = deviation->is_close ? "success" : "error";
  content->bold = deviation->is_output;
  content->cells[VALUE_NAME] = g_strdup(deviation->name);
  content->note = deviation->mismatch != NULL ? g_strdup(deviation->mismatch)
                                              : dup_fidelity(&deviation->fidelity);
  content->tooltip = g_strjoin("\n", deviation->name, content->note, NULL);
  if (deviation->mismatch != NULL)
    return;
  content->cells[ABSOLUTE] = g_strdup_printf("%.3g", deviation->absolute);
  content->cells[RELATIVE] = g_strdup_printf("%.3g", deviation->relative);
  content->cells[SCALED] = g_strdup_printf("%.3g", deviation->scaled);
  content->cells[COSINE] = g_strdup_printf("%.7f", deviation->cosine);
}

/* A value without figures sorts with the worst. */
static double
get_figure(const BurinDeviation *deviation, guint column)
{
  const double figures[] = {
      [ABSOLUTE] = deviation->absolute,
      [RELATIVE] = deviation->relative,
      [SCALED] = deviation->scaled,
      [COSINE] = deviation->cosine,
  };

  if (!isnan(figures[column]))
    return figures[column];
  return column == COSINE ? -INFINITY : INFINITY;
}

static int
order_deviations(gpointer first, gpointer second, guint column, gpointer data)
{
  const BurinDeviation *a = first;
  const BurinDeviation *b = second;

  if (column == VALUE_NAME)
    return strverscmp(a->name, b->name);
  return BURIN_ORDER(get_figure(a, column), get_figure(b, column));
}

void
burin_differences_table_bind(BurinTable *table)
{
  burin_table_bind(table, describe_deviation, order_deviations, NULL);
}

GPtrArray *
burin_differences_table_make_records(const BurinValueComparison *values)
{
  GPtrArray *outputs = g_ptr_array_new();
  GPtrArray *inner = g_ptr_array_new();

  for (guint i = 0; i < values->deviations->len; i++) {
    BurinDeviation *deviation = values->deviations->pdata[i];

    g_ptr_array_add(deviation->is_output ? outputs : inner, deviation);
  }
  g_ptr_array_extend_and_steal(outputs, inner);
  return outputs;
}

static char *
format_amount(const TimingFigure *figure, double amount)
{
  return figure->is_count ? g_strdup_printf("%.0f", amount) : burin_format_time(amount);
}

static void
describe_timing(gpointer record, BurinRowContent *content, gpointer data)
{
  const TimingFigure *figure = record;

  content->cells[0] = g_strdup(figure->name);
  content->cells[1] = format_amount(figure, figure->first);
  content->cells[2] = format_amount(figure, figure->second);
}

void
burin_times_table_bind(BurinTable *table)
{
  burin_table_bind(table, describe_timing, NULL, NULL);
}

GPtrArray *
burin_times_table_make_records(const BurinTiming *first, const BurinTiming *second)
{
  const TimingFigure figures[] = {
      {.name = _("Average"), .first = first->average, .second = second->average},
      {.name = _("Deviation"), .first = first->deviation, .second = second->deviation},
      {.name = _("Minimum"), .first = first->minimum, .second = second->minimum},
      {.name = _("Maximum"), .first = first->maximum, .second = second->maximum},
      {.name = _("Repeat"), .first = first->repeat, .second = second->repeat, .is_count = TRUE},
      {.name = _("Number"), .first = first->number, .second = second->number, .is_count = TRUE},
  };
  GPtrArray *records = g_ptr_array_new_with_free_func(g_free);

  for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
    g_ptr_array_add(records, g_memdup2(&figures[i], sizeof figures[i]));
  return records;
}
