app_sources += files(
  'burin-target-actions.c',
)
