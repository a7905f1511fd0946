app_sources += files(
  'burin-completer.c',
  'burin-compose.c',
  'burin-expression-bar.c',
  'burin-insert-dialog.c',
  'burin-passes-dialog.c',
)
