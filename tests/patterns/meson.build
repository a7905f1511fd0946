test('patterns-matcher', executable('test-matcher', 'test-matcher.c', dependencies: edit_dep),
  kwargs: glib_test,
)

test('patterns-substitute', oracle_python,
  args: [pytest, files('test_substitute.py')],
  depends: [burin_cli, edit_server],
  kwargs: oracle_test,
)
