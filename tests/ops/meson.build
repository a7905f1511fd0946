case_server = executable('case-server', 'case-server.c', dependencies: [analysis_dep, run_dep, io_dep])

foreach name : ['backend_suite', 'differential', 'against_reference', 'bad_input', 'shapes']
  test('ops-' + name.replace('_', '-'), oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: [case_server, burin_cli],
    kwargs: oracle_test,
  )
endforeach
