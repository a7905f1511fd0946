case_server = executable('case-server', 'case-server.c', dependencies: [analysis_dep, run_dep, io_dep])

foreach name : ['backend_suite', 'differential', 'against_reference', 'bad_input', 'shapes',
                'casts', 'fused', 'transformers', 'quantised', 'products', 'cost']
  test('ops-' + name.replace('_', '-'), oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: [case_server, burin_cli],
    kwargs: oracle_test,
  )
endforeach

test('ops-page', oracle_python,
  args: [files('operator_page.py'), '--check'],
  depends: executable('list-operators', 'list-operators.c', dependencies: ops_dep),
  kwargs: oracle_test,
)
