
test('analysis-check', oracle_python,
  args: [pytest, files('test_check.py', 'test_severity.py')],
  depends: [burin_cli, edit_server],
  kwargs: oracle_test,
)
test('analysis-shipped-forms', oracle_python,
  args: [pytest, files('test_given_names.py', 'test_quantised_weights.py')],
  depends: [burin_cli, edit_server],
  kwargs: oracle_test,
)
test('analysis-memory', oracle_python,
  args: [pytest, files('test_memory.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)
test('search', executable('test-search', 'test-search.c', dependencies: edit_dep),
  kwargs: glib_test,
)
