ui_files += [
  'editing/edit-preview.ui',
  'editing/expression-bar.ui',
  'editing/passes-dialog.ui',
  'editing/prompt.ui',
  'editing/weight-editor.ui',
]
