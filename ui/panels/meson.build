ui_files += [
  'panels/compare-panel.ui',
  'panels/compare-view.ui',
  'panels/inputs-panel.ui',
  'panels/outline.ui',
  'panels/profile-panel.ui',
  'panels/run-bar.ui',
  'panels/run-controls.ui',
  'panels/run-panel.ui',
  'panels/tensor-panel.ui',
  'panels/text-view.ui',
]
