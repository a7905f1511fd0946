cli_sources = files('burin-cli.c', 'burin-cli-inputs.c', 'burin-cli-main.c')

command_table = []
foreach command : ['info', 'convert', 'show', 'export', 'check', 'shapes', 'run', 'profile', 'edit',
                   'build', 'rewrite', 'compare']
  source = 'burin-cmd-@0@.c'.format(command)
  if fs.exists(source)
    cli_sources += files(source)
    command_table += 'X(@0@)'.format(command)
  endif
endforeach
configure_file(output: 'burin-commands.h',
  configuration: {'BURIN_COMMANDS(X)': ' '.join(command_table)},
)

cli_deps = [edit_dep, report_dep, io_dep]
