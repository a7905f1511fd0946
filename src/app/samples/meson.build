app_sources += files(
  'burin-sample-choice.c',
  'burin-sample-table.c',
  'burin-samples-panel.c',
)
