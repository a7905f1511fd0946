ui_files += [
  'panels/compare-panel.ui',
  'panels/compare-view.ui',
  'panels/history-panel.ui',
  'panels/initializers-panel.ui',
  'panels/memory-panel.ui',
  'panels/optimized-view.ui',
  'panels/outline.ui',
  'panels/problems-panel.ui',
  'panels/profile-panel.ui',
  'panels/text-view.ui',
]
