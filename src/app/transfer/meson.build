app_sources += files(
  'burin-draft-dialog.c',
  'burin-planning-dialog.c',
  'burin-saving-job.c',
  'burin-split-dialog.c',
  'burin-transfer-actions.c',
  'burin-weight-export-dialog.c',
)
