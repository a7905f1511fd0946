ui_files += [
  'panels/compare-panel.ui',
  'panels/controls.ui',
  'panels/inputs-panel.ui',
  'panels/profile-panel.ui',
  'panels/run-panel.ui',
  'panels/tensor-panel.ui',
  'panels/text-view.ui',
]
