/* BurinTable by itself: sorting, picking, scrolling, and lists far longer than the window. */
#include "burin-debug-testing.h"

#define MANY 100000

enum { NUMBER, LAST_DIGIT };

/* Its records are the numbers from 1 on. */
typedef struct {
  GtkWindow *window;
  BurinTable *table;
  guint n_described;
  guint n_picked;
  guint picked;
} NumberTable;

static void
describe_number(gpointer record, BurinRowContent *content, gpointer data)
{
  NumberTable *numbers = data;

  numbers->n_described++;
  content->cells[NUMBER] = g_strdup_printf("<b>\xff%u", GPOINTER_TO_UINT(record));
  content->cells[LAST_DIGIT] = g_strdup_printf("%u", GPOINTER_TO_UINT(record) % 10);
}

static int
order_numbers(gpointer first, gpointer second, guint column, gpointer data)
{
  guint a = GPOINTER_TO_UINT(first);
  guint b = GPOINTER_TO_UINT(second);

  return column == NUMBER ? BURIN_ORDER(a, b) : BURIN_ORDER(a % 10, b % 10);
}

static void
on_picked(NumberTable *numbers, gpointer record)
{
  numbers->n_picked++;
  numbers->picked = GPOINTER_TO_UINT(record);
}

static void
set_numbers(NumberTable *numbers, guint first, guint last)
{
  g_autoptr(GPtrArray) records = g_ptr_array_new();

  for (guint number = first; number <= last; number++)
    g_ptr_array_add(records, GUINT_TO_POINTER(number));
  burin_table_set_records(numbers->table, records);
}

static void
make_table(NumberTable *numbers, guint count)
{
  numbers->table = burin_table_new("Numbers");
  gtk_widget_set_name(GTK_WIDGET(numbers->table), "numbers");
  burin_table_add_column(numbers->table, "Number", 0, FALSE);
  burin_table_add_column(numbers->table, "Last digit", 10, TRUE);
  burin_table_set_placeholder(numbers->table, "No numbers");
  burin_table_bind(numbers->table, describe_number, order_numbers, numbers);
  g_signal_connect_swapped(numbers->table, "picked", G_CALLBACK(on_picked), numbers);
  set_numbers(numbers, 1, count);
}

/* 0 until the view has put a row there. */
static guint
get_number_at(NumberTable *numbers, double y)
{
  int position = burin_table_get_position_at(numbers->table, 50, y);

  return GPOINTER_TO_UINT(burin_table_get_record(numbers->table, position));
}

static void
show_table(BurinFixture *f, NumberTable *numbers)
{
  numbers->window = burin_test_show_alone(f, GTK_WIDGET(numbers->table));
  BURIN_WAIT_FOR(get_number_at(numbers, 40) != 0);
}

static guint
get_number(NumberTable *numbers, int position)
{
  return GPOINTER_TO_UINT(burin_table_get_record(numbers->table, position));
}

static gboolean
is_in_sight(NumberTable *numbers, guint number)
{
  for (int y = 0; y < gtk_widget_get_height(GTK_WIDGET(numbers->table)); y += 8)
    if (get_number_at(numbers, y) == number)
      return TRUE;
  return FALSE;
}

static void
test_sorting(BurinFixture *f)
{
  NumberTable numbers = {0};

  make_table(&numbers, 25);
  show_table(f, &numbers);
  burin_test_assert_row("numbers", 11, "<b>�12, 2");
  burin_table_select_record(numbers.table, GUINT_TO_POINTER(7));

  burin_test_click_header(f, "numbers", LAST_DIGIT);
  g_assert_cmpuint(get_number(&numbers, 0), ==, 10);
  g_assert_cmpuint(get_number(&numbers, 24), ==, 19);
  burin_test_click_header(f, "numbers", NUMBER);
  burin_test_click_header(f, "numbers", NUMBER);
  g_assert_cmpuint(get_number(&numbers, 0), ==, 25);
  g_assert_cmpuint(get_number(&numbers, burin_table_get_selected(numbers.table)), ==, 7);
  g_assert_cmpuint(numbers.n_picked, ==, 0);

  set_numbers(&numbers, 3, 40);
  g_assert_cmpuint(get_number(&numbers, 0), ==, 40);
  g_assert_cmpuint(get_number(&numbers, 37), ==, 3);
  g_assert_cmpuint(numbers.n_picked, ==, 0);
  gtk_window_destroy(numbers.window);
}

static void
test_pointer_and_keys(BurinFixture *f)
{
  NumberTable numbers = {0};

  make_table(&numbers, 5);
  show_table(f, &numbers);
  burin_test_point_at(f, numbers.table, 50, 60);
  burin_test_input(f, "click 1");
  g_assert_cmpuint(numbers.n_picked, ==, 1);
  g_assert_cmpuint(numbers.picked, ==, 2);
  burin_test_input(f, "key Down");
  g_assert_cmpuint(numbers.picked, ==, 3);
  burin_test_input(f, "key 1 1");
  g_assert_cmpuint(get_number(&numbers, 0), ==, 5);
  burin_test_input(f, "key 1");
  g_assert_cmpuint(get_number(&numbers, 0), ==, 1);

  g_assert_null(burin_test_find_text("No numbers"));
  burin_table_set_records(numbers.table, NULL);
  g_assert_nonnull(burin_test_find_text("No numbers"));
  g_assert_cmpint(burin_table_get_selected(numbers.table), ==, -1);
  g_assert_cmpuint(numbers.n_picked, ==, 2);
  gtk_window_destroy(numbers.window);
}

static void
test_long(BurinFixture *f)
{
  NumberTable numbers = {0};

  make_table(&numbers, MANY);
  burin_table_select(numbers.table, MANY / 2 - 1);
  show_table(f, &numbers);
  BURIN_WAIT_FOR(is_in_sight(&numbers, MANY / 2));

  guint top = get_number_at(&numbers, 40);

  set_numbers(&numbers, 2, MANY + 500);
  burin_test_settle(f);
  BURIN_WAIT_FOR(get_number_at(&numbers, 40) == top + 1);

  burin_table_sort_by(numbers.table, NUMBER, GTK_SORT_DESCENDING);
  BURIN_WAIT_FOR(get_number_at(&numbers, 40) == MANY + 500);
  g_assert_cmpuint(numbers.n_described, <, MANY / 20);
  gtk_window_destroy(numbers.window);
}

/* The view learns of the rows a few at a time. */
static void
test_growing(BurinFixture *f)
{
  NumberTable numbers = {0};

  make_table(&numbers, 3);
  numbers.window = burin_test_show_alone(f, GTK_WIDGET(numbers.table));
  set_numbers(&numbers, 1, MANY);
  g_assert_cmpuint(burin_table_get_count(numbers.table), ==, MANY);
  g_assert_cmpuint(numbers.n_described, <, 50);
  burin_test_settle(f);
  burin_test_click_row(f, numbers.table, 0);
  burin_test_input(f, "key End");
  g_assert_cmpuint(numbers.picked, ==, MANY);
  gtk_window_destroy(numbers.window);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/table/sorting", test_sorting);
  burin_test_add("/table/pointer-and-keys", test_pointer_and_keys);
  burin_test_add("/table/long", test_long);
  burin_test_add("/table/growing", test_growing);
  return burin_test_run();
}
