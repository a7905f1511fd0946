ui_files += [
  'canvas/export.ui',
]
