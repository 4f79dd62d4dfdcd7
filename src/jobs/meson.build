doctor_sources = files('doctor/checks.c', 'doctor/doctor.c', 'doctor/d3d12.c', 'doctor/leftovers.c',
                       'doctor/own_files.c', 'doctor/replayer.c', 'doctor/steam.c', 'doctor/variables.c')
if for_windows
  doctor_sources += files('doctor/windows.c')
else
  doctor_sources += files('doctor/display.c', 'doctor/linux.c', 'doctor/power.c', 'doctor/tracing.c', 'doctor/vulkan.c',
                          'doctor/wine.c')
endif
replay_sources = files('replay/replay.c', 'replay/bitmap.c', 'replay/pictures.c',
                       'replay/check.c', 'replay/diagnosis.c', 'replay/fix.c', 'replay/images.c',
                       'replay/recording.c', 'replay/stage.c')
self_test_sources = files('self_test/clocks.c', 'self_test/counts.c', 'self_test/ending.c', 'self_test/example.c',
                          'self_test/host.c', 'self_test/notes.c', 'self_test/outputs.c', 'self_test/plan.c',
                          'self_test/self_test.c', 'self_test/stalls.c', 'self_test/truth.c')
ab_sources = files('ab/ab.c', 'ab/folder.c', 'ab/images.c', 'ab/pipelines.c', 'ab/settings.c', 'ab/side.c',
                   'ab/suite.c')
jobs_deps = [capture_dep, launch_dep, record_dep, import_dep, merge_dep, compare_dep]
jobs_lib = static_library('jobs', ab_sources, doctor_sources, replay_sources, 'diff.c', 'load.c', 'notes.c',
                          'probe/probe.c', 'probe/plan.c', 'take_capture.c', 'trigger.c',
                          'trend/builds.c', 'trend/trend.c',
                          self_test_sources,
                          dependencies: jobs_deps)
jobs_dep = declare_dependency(link_with: jobs_lib, dependencies: jobs_deps)
