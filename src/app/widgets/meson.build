app_sources += files(
  'burin-actions.c',
  'burin-chart-view.c',
  'burin-number-grid.c',
  'burin-picker.c',
  'burin-rows.c',
  'burin-settings.c',
  'burin-slice-bar.c',
  'burin-widgets.c',
)
