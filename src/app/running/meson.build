app_sources += files(
  'burin-inputs-panel.c',
  'burin-override-dialog.c',
  'burin-reduce-dialog.c',
  'burin-run-actions.c',
  'burin-run-bar.c',
  'burin-run-controls.c',
  'burin-run-panel.c',
  'burin-runtime-button.c',
  'burin-runtime-dialog.c',
  'burin-tensor-panel.c',
  'burin-tensor-source.c',
)
