doctor_sources = files('doctor.c', 'doctor_d3d12.c', 'doctor_leftovers.c', 'doctor_replayer.c', 'doctor_steam.c',
                       'doctor_variables.c')
if for_windows
  doctor_sources += files('doctor_windows.c')
else
  doctor_sources += files('doctor_display.c', 'doctor_linux.c', 'doctor_power.c', 'doctor_tracing.c', 'doctor_vulkan.c',
                          'doctor_wine.c')
endif
replay_sources = files('replay.c', 'replay_check.c', 'replay_diagnosis.c', 'replay_fix.c', 'replay_images.c',
                       'replay_recording.c', 'replay_stage.c')
jobs_deps = [capture_dep, launch_dep, record_dep, import_dep]
jobs_lib = static_library('jobs', doctor_sources, replay_sources, 'probe.c', 'probe_plan.c', 'take_capture.c', 'trigger.c',
                          dependencies: jobs_deps)
jobs_dep = declare_dependency(link_with: jobs_lib, dependencies: jobs_deps)
