# These use the whole build, as `meson test` makes it unless tests are named.
foreach name : ['docs', 'install', 'layout_check', 'locale', 'set_up']
  test('project-' + name, oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: [burin_cli, layout_helper],
    kwargs: oracle_test + {'suite': 'project'},
  )
endforeach
