app_sources += files(
  'burin-debug-panel.c',
  'burin-inputs-panel.c',
  'burin-override-dialog.c',
  'burin-picture-form.c',
  'burin-reduce-dialog.c',
  'burin-run-actions.c',
  'burin-run-bar.c',
  'burin-runtime-button.c',
  'burin-runtime-dialog.c',
  'burin-tensor-classes.c',
  'burin-tensor-panel.c',
  'burin-tensor-source.c',
)
