test_env = environment()
test_env.set('G_TEST_SRCDIR', meson.current_source_dir())
test_env.set('G_TEST_BUILDDIR', meson.current_build_dir())
test_env.set('G_SLICE', 'always-malloc')
test_env.set('BURIN_BUILD_DIR', meson.project_build_root())
test_env.set('PYTHONDONTWRITEBYTECODE', '1')

# Pass as `kwargs:` to test() for a program that uses GLib's test framework.
glib_test = {'env': test_env, 'protocol': 'tap', 'args': ['--tap'], 'timeout': 300}

# Runs its arguments with the Python that has the pinned oracle packages.
oracle_python = find_program('../build-aux/oracle-python')

# Pass as `kwargs:` to test(NAME, oracle_python, args: [pytest, files(...)]).
oracle_test = {'env': test_env, 'suite': 'oracle', 'timeout': 1800}
pytest = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider']

# A test that uses threads joins the suite `threads`, and its program takes this dependency.
finds_races = get_option('b_sanitize') == 'thread'
threads_test_dep = declare_dependency(
  sources: finds_races ? files('threads/burin-glib-ordering.c') : [],
)

foreach part : ['tensor', 'model', 'io', 'ops', 'edit', 'analysis', 'run', 'inputs', 'debug',
                'profile', 'compare', 'runtimes', 'layout', 'render', 'listing', 'document', 'api', 'project', 'fuzz',
                'threads']
  subdir(part)
endforeach
if get_option('gui')
  subdir('app')
endif
# These have tests of the window too, which they add to `window_tests`.
foreach part : ['patterns', 'jobs', 'transfer', 'target', 'text', 'media', 'generation', 'samples']
  subdir(part)
endforeach

if get_option('gui')
  foreach name, command : window_tests
    test(name, with_display,
      args: [command, '--tap'],
      env: test_env,
      suite: 'window',
      kwargs: window_test,
    )
    test(name + '-wayland', with_display,
      args: [with_compositor.full_path(), command, '--tap'],
      env: wayland_env,
      suite: 'wayland',
      kwargs: window_test,
    )
  endforeach
endif
