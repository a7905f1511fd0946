app_sources += files(
  'burin-job-actions.c',
)
