launch_sources = files('anti_cheat.c', 'game.c', 'invocation.c', 'journal.c', 'launch.c', 'names.c', 'notes.c', 'pe.c',
                       'proxy_log.c', 'recordings.c', 'runner.c', 'runtime_dlls.c', 'settings.c', 'setup.c', 'stage.c',
                       'steam_variables.c', 'watch.c', 'kernel/kernel.c', 'kernel/wpr.c')
if not for_windows
  launch_sources += files('channel/host_posix.c', 'channel/layer_recording.c', 'kernel/ftrace.c', 'sampler.c',
                          'sampler/modules.c', 'sampler/session.c', 'sampler/sites.c')
else
  launch_sources += files('channel/host_win32.c')
endif
launch_lib = static_library('launch', launch_sources, dependencies: [system_dep, record_dep])
launch_dep = declare_dependency(link_with: launch_lib, dependencies: [system_dep, record_dep])
