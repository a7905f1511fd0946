app_sources += files(
  'burin-canvas-edit.c',
  'burin-canvas-input.c',
  'burin-canvas-keys.c',
  'burin-canvas-paint.c',
  'burin-canvas-scene.c',
  'burin-canvas.c',
  'burin-export-dialog.c',
  'burin-minimap.c',
  'burin-search-bar.c',
)
