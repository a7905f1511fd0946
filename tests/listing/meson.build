test('listing', oracle_python,
  args: [pytest, files('test_show.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)
