ui_files += [
  'canvas/breadcrumb.ui',
  'canvas/export.ui',
  'canvas/search-bar.ui',
]
