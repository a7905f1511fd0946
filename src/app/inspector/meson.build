app_sources += files(
  'burin-command-menu.c',
  'burin-form-field.c',
  'burin-form.c',
  'burin-inspect-attributes.c',
  'burin-inspect-common.c',
  'burin-inspect-model.c',
  'burin-inspect-node.c',
  'burin-inspect-shared.c',
  'burin-inspect-value.c',
  'burin-inspector.c',
)
