common_proxy_sources = files('etw/calls.c', 'etw/hooks.c', 'etw/providers.c', 'export.c', 'nesting.c', 'runtime.c', 'start.c')
shared_module('d3d9', common_proxy_sources, 'd3d9_exports.c', name_prefix: '', vs_module_defs: 'd3d9.def',
              dependencies: hook_dep, link_args: ['-static', '-Wl,--enable-stdcall-fixup'], install: true,
              install_dir: private_dir)
if for_win32
  subdir_done()
endif

proxy_sources = common_proxy_sources + files('capturing.c', 'configuration.c', 'device.c', 'exports.c', 'factory.c',
                                             'hiding.c', 'proxy.c', 'query.c', 'resource.c', 'summary.c')
shared_module('d3d12', proxy_sources, d3d12_api_source, name_prefix: '', vs_module_defs: 'd3d12.def',
              dependencies: [hook_dep, layout_dep, d3d12_headers_dep], link_args: '-static', install: true,
              install_dir: private_dir)
