test('media', oracle_python,
  args: [pytest, files('test_pictures.py', 'test_records.py', 'test_sound.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)
