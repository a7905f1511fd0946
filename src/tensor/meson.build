tensor_dep = declare_dependency(include_directories: src_inc, dependencies: [gio_dep, math_dep])
