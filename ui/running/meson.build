ui_files += [
  'running/debug-panel.ui',
  'running/inputs-panel.ui',
  'running/picture-form.ui',
  'running/run-bar.ui',
  'running/runtime-dialog.ui',
  'running/sentence-form.ui',
  'running/tensor-panel.ui',
]
