app_sources += files(
  'burin-form.c',
  'burin-inspect-attributes.c',
  'burin-inspect-model.c',
  'burin-inspect-node.c',
  'burin-inspect-value.c',
  'burin-inspector.c',
)
