ui_files += [
  'sound/sound-view.ui',
]
