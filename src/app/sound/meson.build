app_sources += files(
  'burin-sound-player.c',
  'burin-sound-view.c',
)
