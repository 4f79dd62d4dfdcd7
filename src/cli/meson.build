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
  'run.c',
  'uninstall.c',
)
executable('dxparity', cli_sources, dependencies: jobs_dep, install: true)
