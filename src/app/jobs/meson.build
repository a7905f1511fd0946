app_sources += files(
  'burin-bypass-prompt.c',
  'burin-job-actions.c',
  'burin-job-prompt.c',
  'burin-preprocessing-prompt.c',
  'burin-resize-prompt.c',
)
