edit_sources += files(
  'burin-target.c',
)
