app_sources += files(
  'burin-generate-panel.c',
  'burin-pairing-dialog.c',
  'burin-parting-job.c',
)
