test('debugger', executable('test-debugger', 'test-debugger.c', dependencies: [debug_dep, edit_dep]),
  kwargs: glib_test,
)
