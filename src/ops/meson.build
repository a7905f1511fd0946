ops_dep = declare_dependency(dependencies: [io_dep])
