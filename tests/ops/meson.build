case_server = executable('case-server', 'case-server.c', dependencies: [run_dep, io_dep])

foreach name : ['backend_suite']
  test('ops-' + name.replace('_', '-'), oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: case_server,
    kwargs: oracle_test,
  )
endforeach
