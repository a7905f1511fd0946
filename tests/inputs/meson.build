test('inputs', oracle_python,
  args: [pytest, files('test_inputs.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)
