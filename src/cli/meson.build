cli_sources = files('burin-cli.c', 'burin-cli-edits.c', 'burin-cli-inputs.c', 'burin-cli-weight.c',
  'burin-cli-generation.c', 'burin-cli-results.c', 'burin-cli-samples.c', 'main/burin-cli-main.c')

command_table = []
foreach command : ['info', 'convert', 'show', 'export', 'check', 'shapes', 'memory',
                   'run', 'generate', 'profile', 'edit',
                   'build', 'rewrite', 'compare', 'runtimes', 'reduce', 'find',
                   'split', 'weights']
  cli_sources += files('commands/burin-cmd-@0@.c'.format(command))
  command_table += 'X(@0@)'.format(command)
endforeach
configure_file(output: 'burin-commands.h',
  configuration: {'BURIN_COMMANDS(X)': ' '.join(command_table)},
)

cli_deps = [reduce_dep, samples_dep, charts_dep, listing_dep]
