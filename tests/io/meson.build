wrapped = []
foreach call : ['write', 'fsync', 'rename', 'link', 'linkat', 'g_unlink']
  wrapped += '-Wl,--wrap=' + call
endforeach
test('io-save', executable('test-save', 'test-save.c', dependencies: io_dep, link_args: wrapped),
  kwargs: glib_test,
)

round_trip = executable('round-trip', 'round-trip.c', dependencies: io_dep)
foreach name : ['round_trip', 'external_data']
  test('io-' + name.replace('_', '-'), oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: [burin_cli, round_trip],
    kwargs: oracle_test,
  )
endforeach

peak_memory = executable('peak-memory', 'peak-memory.c')
benchmark('files', oracle_python,
  args: files('benchmark_files.py'),
  depends: [burin_cli, peak_memory],
  kwargs: oracle_test,
)
