test('scene', executable('test-scene', 'test-scene.c', dependencies: [render_dep, edit_dep]),
  depends: layout_helper,
  kwargs: glib_test,
)
test('export', oracle_python,
  args: [pytest, files('test_export.py')],
  depends: [burin_cli, layout_helper],
  kwargs: oracle_test,
)
test('export-quantised', oracle_python,
  args: [pytest, files('test_quantised.py')],
  depends: [burin_cli, layout_helper],
  kwargs: oracle_test,
)
test('export-folds', oracle_python,
  args: [pytest, files('test_folds.py')],
  depends: [burin_cli, layout_helper],
  kwargs: oracle_test,
)
