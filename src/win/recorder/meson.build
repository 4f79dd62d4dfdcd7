recorder_sources = files(
  'clock.c',
  'control.c',
  'etw_events.c',
  'facts.c',
  'host.c',
  'kept.c',
  'limiter.c',
  'machine.c',
  'markers.c',
  'recorder.c',
  'session.c',
  'threads.c',
  'trigger.c',
)
shared_module('dxparity', recorder_sources, name_prefix: '', dependencies: [hook_dep, record_dep, d3d12_headers_dep],
              include_directories: public_include, link_args: '-static', install: true, install_dir: private_dir)
