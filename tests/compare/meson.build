test('compare', oracle_python,
  args: [pytest, files('test_compare.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)

benchmark('profile-and-compare', oracle_python,
  args: files('benchmark_measuring.py'),
  depends: burin_cli,
  kwargs: oracle_test,
)
