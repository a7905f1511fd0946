edit_dep = declare_dependency(dependencies: [session_dep])
