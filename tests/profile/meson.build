test('profile', oracle_python,
  args: [pytest, files('test_placing.py', 'test_profile.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)
