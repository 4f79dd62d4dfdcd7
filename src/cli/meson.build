cli_sources = files(
  'capture.c',
  'capture_options.c',
  'check.c',
  'check_output.c',
  'command.c',
  'diff.c',
  'diff_sides.c',
  'doctor.c',
  'export.c',
  'fix.c',
  'install.c',
  'launch_options.c',
  'main.c',
  'probe.c',
  'record_options.c',
  'replay.c',
  'replay_output.c',
  'report.c',
  'report_json.c',
  'report_text.c',
  'run.c',
  'trace_options.c',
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
executable('dxparity', cli_sources, dependencies: [jobs_dep, import_dep, merge_dep, render_dep], link_args: cli_link_args,
           install: true)
