ui_files += [
  'shell/page.ui',
  'shell/preferences.ui',
  'shell/welcome.ui',
  'shell/window.ui',
]
