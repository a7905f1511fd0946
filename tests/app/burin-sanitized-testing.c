/* Under AddressSanitizer, keeps the toolkit's own leaks out of the way, so that all that is
 * reported is Burin's. They cannot be suppressed by name, as their stacks end at g_malloc(). */
#include "burin-app-testing.h"

#include <sanitizer/lsan_interface.h>

#define QUARK_BLOCK_BYTES (2048 * sizeof(char *))

typedef struct {
  GtkWidget *widget; /* weak */
  BurinPathFunc chosen;
  gpointer data;
  GDestroyNotify free_data;
} Choosing;

static Choosing choosing;

/* GLib abandons its table of quarks whenever it outgrows it. */
void burin_test_see_allocation(const volatile void *block,
                               size_t size) __asm__("__sanitizer_malloc_hook");

void
burin_test_see_allocation(const volatile void *block, size_t size)
{
  if (size % QUARK_BLOCK_BYTES == 0 && size > 0 && size <= 3 * QUARK_BLOCK_BYTES)
    __lsan_ignore_object((const void *)block);
}

/* GIO loses a few bytes when it first reads the MIME database, which loading an icon makes it do.
 */
__attribute__((constructor)) static void
read_mime_database(void)
{
  __lsan_disable();
  g_free(g_content_type_guess("icon.png", NULL, 0, NULL));
  __lsan_enable();
}

static void on_widget_gone(gpointer data, GObject *widget);

static void
end_choosing(const char *path)
{
  Choosing ended = choosing;

  if (ended.widget != NULL)
    g_object_weak_unref(G_OBJECT(ended.widget), on_widget_gone, NULL);
  choosing = (Choosing){0};
  if (path != NULL && ended.widget != NULL)
    ended.chosen(ended.widget, path, ended.data);
  if (ended.free_data != NULL)
    ended.free_data(ended.data);
}

/* Nobody can answer any more, and the caller's data may hold a document. */
static void
on_widget_gone(gpointer data, GObject *widget)
{
  choosing.widget = NULL;
  end_choosing(NULL);
}

/* GTK's file chooser leaks on several threads, so the linker puts this in its place. */
void burin_test_stand_in_chooser(GtkWidget *widget, const char *title, const char *patterns,
                                 const char *name, BurinPathFunc chosen, gpointer user_data,
                                 GDestroyNotify free_data) __asm__("__wrap_burin_choose_file");

void
burin_test_stand_in_chooser(GtkWidget *widget, const char *title, const char *patterns,
                            const char *name, BurinPathFunc chosen, gpointer user_data,
                            GDestroyNotify free_data)
{
  end_choosing(NULL);
  choosing =
      (Choosing){.widget = widget, .chosen = chosen, .data = user_data, .free_data = free_data};
  g_object_weak_ref(G_OBJECT(widget), on_widget_gone, NULL);
}

void
burin_test_choose_file(BurinFixture *fixture, const char *path)
{
  BURIN_WAIT_FOR(choosing.widget != NULL);
  end_choosing(path);
  burin_test_settle(fixture);
}
