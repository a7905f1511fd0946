ui_files += [
  'patterns/patterns-panel.ui',
]
