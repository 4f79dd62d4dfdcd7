launch_sources = files('runner.c')
launch_lib = static_library('launch', launch_sources, dependencies: system_dep)
launch_dep = declare_dependency(link_with: launch_lib, dependencies: system_dep)
