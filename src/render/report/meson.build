report_dep = declare_dependency(dependencies: [render_dep, session_dep])
