cli_sources = files(
  'ab.c',
  'capture.c',
  'capture_options.c',
  'check.c',
  'command.c',
  'compare_options.c',
  'diff.c',
  'doctor.c',
  'export.c',
  'fix.c',
  'install.c',
  'launch_options.c',
  'main.c',
  'probe.c',
  'record_options.c',
  'replay.c',
  'report.c',
  'run.c',
  'trace_options.c',
  'trend.c',
  'trigger.c',
  'uninstall.c',
  'view.c',
)
if for_windows
  cli_link_args = ['-static', '-Wl,--stack,8388608'] # as much as Linux gives
else
  cli_sources += files('trace_kernel.c')
  cli_link_args = get_option('static') ? ['-static'] : []
endif
executable('dxparity', cli_sources, dependencies: [render_dep], link_args: cli_link_args,
           install: true)
