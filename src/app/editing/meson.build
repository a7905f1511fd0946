app_sources += files(
  'burin-clipboard.c',
  'burin-completer.c',
  'burin-building-actions.c',
  'burin-selection-actions.c',
  'burin-expression-bar.c',
  'burin-insert-dialog.c',
  'burin-model-actions.c',
  'burin-passes-dialog.c',
  'burin-pickers.c',
  'burin-script.c',
  'burin-weight-editor.c',
  'burin-weight-actions.c',
)
