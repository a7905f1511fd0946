foreach name : ['show']
  test('report-' + name, oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: burin_cli,
    kwargs: oracle_test,
  )
endforeach
