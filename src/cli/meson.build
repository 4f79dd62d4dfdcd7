cli_sources = files(
  'command.c',
  'main.c',
)
executable('dxparity', cli_sources, dependencies: [layout_dep], install: true)
