test_env.set('BURIN_LAYOUT_HELPER', layout_helper.full_path())

test('layout',
  executable('test-layout', 'test-layout.c', dependencies: [layout_dep, threads_test_dep]),
  suite: 'threads',
  depends: layout_helper,
  kwargs: glib_test,
)
