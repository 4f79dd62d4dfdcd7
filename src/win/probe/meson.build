executable('probe', 'offered.c', 'probe.c', d3d12_api_source, dependencies: [layout_dep, d3d12_headers_dep],
           link_args: '-static', install: true, install_dir: private_dir)
