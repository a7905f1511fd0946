/* Writes a scene to a file. Nothing is left behind on failure. */
#pragma once

#include "render/burin-draw.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_EXPORT_PNG,
  BURIN_EXPORT_SVG,
  BURIN_EXPORT_PDF,
  BURIN_EXPORT_DOT,
  BURIN_N_EXPORT_FORMATS,
} BurinExportFormat;

/* Start it zeroed. */
typedef struct {
  BurinRect area;      /* empty for the whole scene; DOT takes the boxes that meet it */
  double scale;        /* a PNG's pixels to the unit; 0 for 1 */
  double legend_scale; /* the same for its legend; 0 for the picture's */
  int slide_width;     /* with both, the picture is scaled to a page of this size */
  int slide_height;
  gboolean omits_legend;
  gboolean dark;
  const BurinMarks *marks;

  /* DOT only */
  const char *prefix;      /* of every identifier */
  double ranksep, nodesep; /* in inches; 0 for Graphviz's own */
  const char *size;
} BurinExportOptions;

/* "png", and so on. */
const char *burin_export_format_get_extension(BurinExportFormat format);
gboolean burin_export_format_from_path(const char *path, BurinExportFormat *format, GError **error);

/* The extension of @path picks the format. The scene must be laid out, except for the whole of it
 * as DOT. @notice is set when the picture had to be scaled down. */
gboolean burin_scene_export(const BurinScene *scene, const char *path,
                            const BurinExportOptions *options, char **notice,
                            GCancellable *cancellable, GError **error);

GString *burin_scene_to_dot(const BurinScene *scene, const BurinExportOptions *options);

G_END_DECLS
