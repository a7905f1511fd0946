edit_sources += files(
  'burin-address.c',
  'burin-attribute-text.c',
  'burin-clone.c',
  'burin-declared-sizes.c',
  'burin-derived-weight.c',
  'burin-excerpt.c',
  'burin-operands.c',
  'burin-stored-types.c',
  'burin-surgery.c',
  'burin-tally.c',
  'burin-tidy.c',
  'burin-watcher.c',
)
