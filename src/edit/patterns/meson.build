edit_sources += files(
  'burin-condition.c',
  'burin-match.c',
  'burin-matcher.c',
  'burin-pattern-of-nodes.c',
  'burin-pattern-search.c',
  'burin-pattern.c',
  'burin-replace.c',
  'burin-substitute-all.c',
  'burin-substitution.c',
  'burin-usual-attributes.c',
)
