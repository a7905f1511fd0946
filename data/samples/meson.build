samples = []
foreach name : ['attention', 'collatz-loop', 'edge-detector']
  samples += custom_target(name + '.onnx',
    input: name + '.onnxtxt',
    output: name + '.onnx',
    command: [burin_cli, 'build', '@INPUT@', '-o', '@OUTPUT@'],
    install: true,
    install_dir: datadir / 'burin' / 'samples',
  )
endforeach
