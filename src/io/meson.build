io_dep = declare_dependency(dependencies: [model_dep])
