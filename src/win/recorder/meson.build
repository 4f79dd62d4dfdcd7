recorder_sources = files(
  'clock.c',
  'kept.c',
  'recorder.c',
  'session.c',
  'threads.c',
)
shared_module('dxparity', recorder_sources, name_prefix: '', dependencies: [hook_dep, record_dep, d3d12_headers_dep],
              link_args: '-static', install: true, install_dir: private_dir)
