jobs_lib = static_library('jobs', 'probe.c', 'probe_plan.c', 'trigger.c', dependencies: [capture_dep, launch_dep, record_dep])
jobs_dep = declare_dependency(link_with: jobs_lib, dependencies: [capture_dep, launch_dep, record_dep])
