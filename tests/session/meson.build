foreach name : ['compare', 'inputs', 'profile', 'run']
  test('session-' + name, oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: burin_cli,
    kwargs: oracle_test,
  )
endforeach
