datadir = get_option('datadir')
completion_dir = datadir / 'bash-completion' / 'completions'
install_data('burin-cli.bash', rename: 'burin-cli', install_dir: completion_dir)
install_data('lowerings.txt', install_dir: datadir / 'burin')

if get_option('gui')
  install_data('burin.bash', rename: 'burin', install_dir: completion_dir)
  install_man('burin.1')
  install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
  install_data('icons' / app_id + '-symbolic.svg',
    install_dir: datadir / 'icons/hicolor/symbolic/apps',
  )
  install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')

  foreach file : [['.desktop', 'desktop', 'applications'], ['.metainfo.xml', 'xml', 'metainfo']]
    i18n.merge_file(
      input: app_id + file[0] + '.in',
      output: app_id + file[0],
      type: file[1],
      po_dir: '../po',
      install: true,
      install_dir: datadir / file[2],
    )
  endforeach

  install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0' / 'schemas')
  compiled_schemas = gnome.compile_schemas(
    build_by_default: true,
    depend_files: app_id + '.gschema.xml',
  )
  gnome.post_install(
    glib_compile_schemas: true,
    update_desktop_database: find_program('update-desktop-database', required: false).found(),
    update_mime_database: find_program('update-mime-database', required: false).found(),
  )
endif

# These are made by the program itself.
if meson.can_run_host_binaries()
  custom_target('burin-cli.1',
    output: 'burin-cli.1',
    command: [find_program('../build-aux/make-manual'), burin_cli],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
  subdir('samples')
endif
