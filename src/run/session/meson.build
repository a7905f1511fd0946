session_dep = declare_dependency(dependencies: [run_dep, io_dep])
