executable('sizes', 'sizes.c', dependencies: [d3d12_headers_dep, cc.find_library('d3d12')], link_args: '-static',
           install: true, install_dir: private_dir / 'examples')
