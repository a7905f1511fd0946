test('library', executable('test-library', 'test-library.c', dependencies: libburin_dep),
  kwargs: glib_test,
)
test('library-host', executable('test-host', 'test-host.c', dependencies: [libburin_dep, blas_dep]),
  kwargs: glib_test,
)

# tests/project runs the examples against the installed library. This keeps the C one under the
# project's warnings and linters.
executable('custom-operator', '../../examples/custom-operator.c', dependencies: libburin_dep)
