ui_files += [
  'running/inputs-panel.ui',
  'running/run-bar.ui',
  'running/run-controls.ui',
  'running/run-panel.ui',
  'running/runtime-dialog.ui',
  'running/tensor-panel.ui',
]
