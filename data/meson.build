
if get_option('gui')
  install_data(app_id + '.gschema.xml', install_dir: get_option('datadir') / 'glib-2.0' / 'schemas')
  compiled_schemas = gnome.compile_schemas(
    build_by_default: true,
    depend_files: app_id + '.gschema.xml',
  )
  gnome.post_install(glib_compile_schemas: true)
endif
