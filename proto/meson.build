onnx_proto = custom_target('onnx-proto',
  input: 'onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@',
            'onnx.proto'],
)

proto_dep = declare_dependency(
  sources: onnx_proto,
  include_directories: include_directories('.'),
  dependencies: dependency('libprotobuf-c'),
)
