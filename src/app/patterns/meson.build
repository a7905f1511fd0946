app_sources += files(
  'burin-pattern-actions.c',
)
