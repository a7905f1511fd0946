foreach name : ['compare-panel', 'controls', 'inputs-panel', 'profile-panel', 'run-panel',
                'tensor-panel']
  ui_files += 'debug/@0@.ui'.format(name)
endforeach
