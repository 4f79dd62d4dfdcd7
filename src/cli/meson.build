cli_sources = files(
  'command.c',
  'launch_options.c',
  'main.c',
)
executable('dxparity', cli_sources, dependencies: [launch_dep, layout_dep], install: true)
