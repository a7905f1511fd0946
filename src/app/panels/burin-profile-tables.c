/* Describes and orders the rows of a profile, and its changes since a baseline. */
#include "app/panels/burin-profile-tables.h"

#include "charts/burin-run-charts.h"

#include <math.h>

/* In the order of the columns in the panel's template. */
enum { NAME, OPERATOR, TIME, CALLS, SPEED };
enum { BEFORE = TIME, AFTER, CHANGE };

/* In GFLOP/s. */
static double
get_speed(const BurinProfileRow *row)
{
  return row->operations / MAX(row->time, 1e-9) / 1e6;
}

static int
order_rows(gpointer first, gpointer second, guint column, gpointer data)
{
  const BurinProfileRow *a = first;
  const BurinProfileRow *b = second;

  switch (column) {
  case NAME:
    return strverscmp(a->title, b->title);
  case OPERATOR:
    return g_strcmp0(a->op_type, b->op_type);
  case TIME:
    return BURIN_ORDER(a->time, b->time);
  case CALLS:
    return BURIN_ORDER(a->calls, b->calls);
  default:
    return BURIN_ORDER(get_speed(a), get_speed(b));
  }
}

/* "FusedConv · CUDA" */
static char *
dup_operator(const BurinProfileRow *row)
{
  g_autoptr(GString) provider = g_string_new(row->provider);

  g_string_replace(provider, "ExecutionProvider", "", 1);
  if (provider->len == 0)
    return g_strdup(row->op_type != NULL ? row->op_type : "");
  return g_strdup_printf("%s · %s", row->op_type, provider->str);
}

static void
describe_row(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinProfile *profile = *(BurinProfile **)data;
  const BurinProfileRow *row = record;
  g_autofree char *time = burin_format_time(row->time);

  content->cells[NAME] = g_strdup(row->title);
  content->note = burin_profile_row_dup_remark(row);
  content->cells[OPERATOR] = dup_operator(row);
  content->cells[TIME] =
      g_strdup_printf("%s  %4.1f%%", time, 100 * row->time / MAX(profile->node_time, 1e-12));
  content->cells[CALLS] = g_strdup_printf("%g", row->calls);
  content->cells[SPEED] = g_strdup_printf(row->operations > 0 ? "%.1f" : "", get_speed(row));
  content->tooltip = burin_profile_row_dup_tip(profile, row);
}

void
burin_profile_table_bind(BurinTable *table, BurinProfile **profile)
{
  burin_table_bind(table, describe_row, order_rows, profile);
  burin_table_sort_by(table, TIME, GTK_SORT_DESCENDING);
}

static void
describe_change(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinTimeChange *change = record;
  double amount = burin_time_change_get_amount(change);
  g_autofree char *size = burin_format_time(fabs(amount));

  content->cells[NAME] = g_strdup(change->name);
  content->cells[OPERATOR] = burin_time_change_dup_kernels(change);
  for (int side = 0; side < 2; side++)
    content->cells[BEFORE + side] =
        change->kernels[side] != NULL ? burin_format_time(change->times[side]) : g_strdup("–");
  content->cells[CHANGE] = g_strconcat(amount < 0 ? "−" : "+", size, NULL);
  content->tooltip = g_strjoin("\n", change->name, content->cells[OPERATOR], NULL);
}

static int
order_changes(gpointer first, gpointer second, guint column, gpointer data)
{
  const BurinTimeChange *a = first;
  const BurinTimeChange *b = second;

  switch (column) {
  case NAME:
    return strverscmp(a->name, b->name);
  case OPERATOR:
    return g_strcmp0(a->kernels[1], b->kernels[1]);
  case CHANGE:
    return BURIN_ORDER(burin_time_change_get_amount(a), burin_time_change_get_amount(b));
  default:
    return BURIN_ORDER(a->times[column - BEFORE], b->times[column - BEFORE]);
  }
}

void
burin_time_changes_table_bind(BurinTable *table)
{
  burin_table_bind(table, describe_change, order_changes, NULL);
}
