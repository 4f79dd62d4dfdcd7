cli_sources = files(
  'command.c',
  'install.c',
  'launch_options.c',
  'main.c',
  'run.c',
  'uninstall.c',
)
executable('dxparity', cli_sources, dependencies: [launch_dep, layout_dep], install: true)
