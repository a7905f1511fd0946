app_sources += files(
  'burin-transfer-actions.c',
)
