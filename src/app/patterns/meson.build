app_sources += files(
  'burin-found-matches.c',
  'burin-patterns-panel.c',
)
