/* Turns the choices of the Export Picture dialog into a scene and a file. */
#include "app/canvas/burin-export-dialog.h"

#include "app/widgets/burin-layer-choice.h"
#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-widgets.h"
#include "render/burin-export.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

#define SLIDE_HEIGHT 720 /* at a resolution of 1 */

/* The rows of the dialog's lists. */
enum { EXTENT_ALL, EXTENT_VIEW, EXTENT_SELECTION, EXTENT_LAYER };
enum { OPEN_SUBGRAPHS = 1, OPEN_FUNCTIONS = 2, OPEN_EVERYTHING = 3 };
enum { PAGE_AS_DRAWN, PAGE_WIDE_SLIDE, PAGE_NARROW_SLIDE };
enum { LEGEND_BELOW, LEGEND_NONE };
enum { SHAPES_INFERRED, SHAPES_OBSERVED, SHAPES_NONE };

typedef struct {
  BurinScene *shown;
  BurinView *view; /* NULL to export the scene on show */
  BurinExportFormat format;
  BurinExportOptions options;
  BurinMarks *marks;
  char *prefix;
  char *size;
  char *path;
  char *notice;
} PictureExport;

static void
clear_export(gpointer data)
{
  PictureExport *export = data;

  burin_scene_unref(export->shown);
  g_clear_pointer(&export->view, burin_view_free);
  burin_marks_unref(export->marks);
  g_free(export->prefix);
  g_free(export->size);
  g_free(export->path);
  g_free(export->notice);
}

static void
release_export(gpointer export)
{
  g_rc_box_release_full(export, clear_export);
}

static gboolean
write_export(BurinJob *job, gpointer data, GError **error)
{
  PictureExport *export = data;
  GCancellable *cancellable = burin_job_get_cancellable(job);
  g_autoptr(BurinScene) scene =
      export->view == NULL
          ? burin_scene_ref(export->shown)
          : burin_scene_new(export->shown->model, export->shown->analysis, export->view);

  if (export->view != NULL &&
      !burin_scene_lay_out(scene, burin_canvas_get_placer(), cancellable, error))
    return FALSE;
  if (!burin_scene_export(scene, export->path, &export->options, &export->notice, cancellable,
                          error))
    return FALSE;
  if (export->notice == NULL)
    export->notice = burin_scene_dup_notice(scene);
  return TRUE;
}

static void
on_exported(BurinDocument *document, gpointer data, const GError *error)
{
  PictureExport *export = data;
  g_autofree char *name = g_filename_display_basename(export->path);

  if (error == NULL)
    burin_document_toast(document, _("Exported “%s”. %s"), name,
                         export->notice ? export->notice : "");
  else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    burin_document_toast(document, "%s", error->message);
}

static void
on_path_chosen(GtkWidget *canvas, const char *path, gpointer data)
{
  PictureExport *export = data;
  BurinExportFormat format;

  export->path =
      burin_export_format_from_path(path, &format, NULL)
          ? g_strdup(path)
          : g_strconcat(path, ".", burin_export_format_get_extension(export->format), NULL);
  burin_document_run_job(burin_canvas_get_document(BURIN_CANVAS(canvas)), _("Exporting"),
                         write_export, on_exported, g_rc_box_acquire(export), release_export);
}

static guint
get_choice(GtkBuilder *builder, const char *id)
{
  return adw_combo_row_get_selected(ADW_COMBO_ROW(gtk_builder_get_object(builder, id)));
}

/* The list offers the selection only if there is one, and a layer comes after it. */
static guint
get_extent(GtkBuilder *builder)
{
  guint row = get_choice(builder, "extent");
  gboolean has_selection = g_object_get_data(G_OBJECT(builder), "has-selection") != NULL;

  return row == EXTENT_SELECTION && !has_selection ? EXTENT_LAYER : row;
}

static const char *
get_text(GtkBuilder *builder, const char *id)
{
  return gtk_editable_get_text(GTK_EDITABLE(gtk_builder_get_object(builder, id)));
}

static gboolean
read_inches(GtkBuilder *builder, const char *id, double *inches)
{
  const char *text = get_text(builder, id);
  gboolean sound =
      text[0] == '\0' || (burin_parse_double(text, inches) && *inches > 0 && *inches <= 1000);

  (sound ? gtk_widget_remove_css_class
         : gtk_widget_add_css_class)(GTK_WIDGET(gtk_builder_get_object(builder, id)), "error");
  return sound;
}

static void
keep_selection(BurinDocument *document, BurinView *view)
{
  const BurinScope *scope = burin_document_get_selected_scope(document);
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);

  if (nodes->len == 0)
    return;

  BurinGraph *graph = burin_node_get_graph(nodes->pdata[0]);

  /* By itself a fold would show all its layers, and not what was selected. */
  if (scope != NULL && scope->repeats && burin_view_folds(view))
    scope = NULL;
  view->graph = burin_object_get_id(graph);
  g_free(view->scope);
  view->scope = scope != NULL ? g_strdup(scope->key) : NULL;
  if (scope != NULL)
    return;
  view->only = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = burin_node_get_ancestor_in(nodes->pdata[i], graph);
    if (node != NULL)
      g_hash_table_add(view->only, GUINT_TO_POINTER(burin_object_get_id(node)));
  }
}

/* FALSE if it is no longer there. */
static gboolean
keep_layer(GtkBuilder *builder, BurinDocument *document, BurinView *view)
{
  GtkDropDown *choice = g_object_get_data(G_OBJECT(builder), "layer-choice");
  g_autoptr(GPtrArray) layers = burin_layer_choice_dup_layers(choice, document);

  if (layers == NULL)
    return FALSE;
  g_free(view->scope);
  view->scope = g_strdup(((BurinScope *)layers->pdata[gtk_drop_down_get_selected(choice)])->key);
  return TRUE;
}

static BurinView *
read_view(GtkBuilder *builder, BurinCanvas *canvas, const BurinView *shown)
{
  BurinView *view = burin_view_copy(shown);
  guint opening = get_choice(builder, "opening");

  view->direction = get_choice(builder, "orientation");
  if (get_choice(builder, "format") != BURIN_EXPORT_DOT)
    view->engine = get_choice(builder, "engine");
  view->show |= (opening & OPEN_SUBGRAPHS ? BURIN_SHOW_SUBGRAPHS : 0) |
                (opening & OPEN_FUNCTIONS ? BURIN_SHOW_FUNCTIONS : 0) | BURIN_SHOW_TYPES;
  if (opening != 0)
    view->show |= BURIN_SHOW_EVERY_LAYER;
  if (get_choice(builder, "shapes") == SHAPES_NONE)
    view->show &= ~BURIN_SHOW_TYPES;
  if (opening == OPEN_EVERYTHING) {
    view->show |= BURIN_SHOW_QUANTISE_NODES;
    view->open_scopes = BURIN_OPEN_ALL;
    g_hash_table_remove_all(view->choices);
  }
  if (get_extent(builder) == EXTENT_SELECTION)
    keep_selection(burin_canvas_get_document(canvas), view);
  return view;
}

/* The colours of a profile or a comparison belong to the picture; the selection does not. */
static BurinMarks *
read_marks(GtkBuilder *builder, BurinDocument *document)
{
  BurinMarks *marks = burin_document_dup_marks(document);

  for (guint id = 0; id < marks->n_ids; id++)
    marks->flags[id] &= ~(BURIN_MARK_SELECTED | BURIN_MARK_FOUND | BURIN_MARK_DONE);
  g_clear_pointer(&marks->scope, g_free);
  if (get_choice(builder, "shapes") != SHAPES_OBSERVED)
    g_clear_pointer(&marks->observed, g_hash_table_unref);
  return marks;
}

static void
read_page(GtkBuilder *builder, BurinExportOptions *options)
{
  guint page = get_choice(builder, "page");
  gboolean is_png = get_choice(builder, "format") == BURIN_EXPORT_PNG;

  options->omits_legend = get_choice(builder, "legend") == LEGEND_NONE;
  options->legend_scale = options->scale;
  if (page == PAGE_AS_DRAWN)
    return;
  options->slide_height = SLIDE_HEIGHT * (is_png ? (int)options->scale : 1);
  options->slide_width =
      page == PAGE_WIDE_SLIDE ? options->slide_height * 16 / 9 : options->slide_height * 4 / 3;
}

static void
on_confirmed(GObject *dialog, const char *response, BurinCanvas *canvas)
{
  GtkBuilder *builder = g_object_get_data(dialog, "builder");
  PictureExport *export = g_rc_box_new0(PictureExport);

  export->shown = burin_scene_ref(burin_canvas_get_scene(canvas));
  export->format = get_choice(builder, "format");
  export->marks = read_marks(builder, burin_canvas_get_document(canvas));
  export->prefix = g_strdup(get_text(builder, "prefix"));
  export->size = g_strdup(get_text(builder, "size"));
  export->options = (BurinExportOptions){
      .scale = get_choice(builder, "scale") + 1,
      .dark = get_choice(builder, "colours"),
      .marks = export->marks,
      .prefix = export->prefix,
      .size = export->size,
  };
  read_page(builder, &export->options);
  read_inches(builder, "ranksep", &export->options.ranksep);
  read_inches(builder, "nodesep", &export->options.nodesep);
  if (get_extent(builder) == EXTENT_VIEW) {
    export->options.area = burin_canvas_get_visible_area(canvas);
    export->options.scale *= burin_canvas_get_zoom(canvas);
  } else {
    export->view = read_view(builder, canvas, export->shown->view);
  }
  if (get_extent(builder) == EXTENT_LAYER &&
      !keep_layer(builder, burin_canvas_get_document(canvas), export->view)) {
    burin_document_toast(burin_canvas_get_document(canvas),
                         _("The model’s layers have changed. Open this dialog again."));
    release_export(export);
    return;
  }

  g_autofree char *pattern =
      g_strconcat("*.", burin_export_format_get_extension(export->format), NULL);
  g_autofree char *name =
      burin_document_dup_suggested_path(burin_canvas_get_document(canvas), pattern + 1);

  burin_choose_file(GTK_WIDGET(canvas), _("Export Picture"), pattern, name, on_path_chosen, export,
                    release_export);
}

static void
set_shown(GtkBuilder *builder, const char *id, gboolean shown)
{
  gtk_widget_set_visible(GTK_WIDGET(gtk_builder_get_object(builder, id)), shown);
}

static void
update_rows(AdwMessageDialog *dialog)
{
  static const char *const dot_rows[] = {"prefix", "ranksep", "nodesep", "size"};
  GtkBuilder *builder = g_object_get_data(G_OBJECT(dialog), "builder");
  gboolean is_dot = get_choice(builder, "format") == BURIN_EXPORT_DOT;
  gboolean anew = get_extent(builder) != EXTENT_VIEW;
  double inches;

  for (guint i = 0; i < G_N_ELEMENTS(dot_rows); i++)
    set_shown(builder, dot_rows[i], is_dot);
  set_shown(builder, "scale", get_choice(builder, "format") == BURIN_EXPORT_PNG);
  set_shown(builder, "layer", get_extent(builder) == EXTENT_LAYER);
  set_shown(builder, "page", !is_dot);
  set_shown(builder, "engine", anew && !is_dot);
  set_shown(builder, "opening", anew);
  set_shown(builder, "orientation", anew);

  gboolean ranks = read_inches(builder, "ranksep", &inches);
  gboolean nodes = read_inches(builder, "nodesep", &inches);

  adw_message_dialog_set_response_enabled(dialog, "export", !is_dot || (ranks && nodes));
}

static void
set_choice(GtkBuilder *builder, const char *id, guint choice)
{
  adw_combo_row_set_selected(ADW_COMBO_ROW(gtk_builder_get_object(builder, id)), choice);
}

static void
add_extents(GtkBuilder *builder, BurinDocument *document)
{
  GtkStringList *extents = GTK_STRING_LIST(gtk_builder_get_object(builder, "extents"));
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);
  GtkDropDown *layers = burin_layer_choice_new(document, "layer");

  gtk_widget_set_valign(GTK_WIDGET(layers), GTK_ALIGN_CENTER);
  burin_set_accessible_name(layers, _("Layer"));
  adw_action_row_add_suffix(ADW_ACTION_ROW(gtk_builder_get_object(builder, "layer")),
                            GTK_WIDGET(layers));
  g_object_set_data(G_OBJECT(builder), "layer-choice", layers);
  g_object_set_data(G_OBJECT(builder), "has-selection", GINT_TO_POINTER(nodes->len > 0));
  if (nodes->len > 0)
    gtk_string_list_append(extents, _("Selection"));
  if (gtk_drop_down_get_selected_item(layers) != NULL)
    gtk_string_list_append(extents, _("One layer"));
  if (nodes->len > 1)
    set_choice(builder, "extent", EXTENT_SELECTION);
}

void
burin_export_dialog_show(BurinCanvas *canvas)
{
  static const char *const watched[][2] = {{"format", "notify::selected"},
                                           {"extent", "notify::selected"},
                                           {"ranksep", "changed"},
                                           {"nodesep", "changed"}};
  BurinScene *scene = burin_canvas_get_scene(canvas);

  if (scene == NULL)
    return;

  GtkBuilder *builder = gtk_builder_new_from_resource("/org/burin/Burin/canvas/export.ui");
  AdwMessageDialog *dialog =
      burin_dialog_new(GTK_WIDGET(canvas), _("Export Picture"), NULL, _("_Cancel"));

  burin_dialog_add(dialog, "export", _("_Export…"), ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_extra_child(
      dialog,
      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", gtk_builder_get_object(builder, "content"),
                   "hscrollbar-policy", GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                   "max-content-height", 480, NULL));
  g_object_set_data_full(G_OBJECT(dialog), "builder", builder, g_object_unref);
  add_extents(builder, burin_canvas_get_document(canvas));
  set_choice(builder, "legend",
             g_settings_get_boolean(burin_settings_get(), "show-legend") ? LEGEND_BELOW
                                                                         : LEGEND_NONE);
  set_choice(builder, "orientation", scene->view->direction);
  set_choice(builder, "shapes",
             scene->view->show & BURIN_SHOW_TYPES ? SHAPES_INFERRED : SHAPES_NONE);
  for (guint i = 0; i < G_N_ELEMENTS(watched); i++)
    g_signal_connect_object(gtk_builder_get_object(builder, watched[i][0]), watched[i][1],
                            G_CALLBACK(update_rows), dialog, G_CONNECT_SWAPPED);
  g_signal_connect_object(dialog, "response::export", G_CALLBACK(on_confirmed), canvas, 0);
  update_rows(dialog);
  gtk_window_present(GTK_WINDOW(dialog));
}
