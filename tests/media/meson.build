test('media', oracle_python,
  args: [pytest, files('test_sound.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)
