cli_sources = files(
  'capture_options.c',
  'check.c',
  'check_output.c',
  'command.c',
  'fix.c',
  'install.c',
  'launch_options.c',
  'main.c',
  'probe.c',
  'report.c',
  'report_json.c',
  'report_text.c',
  'run.c',
  'trace_options.c',
  'uninstall.c',
)
executable('dxparity', cli_sources, dependencies: [jobs_dep, import_dep, analysis_dep], install: true)
