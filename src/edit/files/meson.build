edit_sources += files(
  'burin-build-inline.c',
  'burin-insert-model.c',
  'burin-item-survey.c',
  'burin-model-patch-apply.c',
  'burin-model-patch.c',
  'burin-text-form.c',
)
