executable('jobs', 'gate.c', 'main.c', 'scene.c', '../frames/gpu.c', truth_source,
           include_directories: public_include,
           dependencies: [d3d12_headers_dep, cc.find_library('d3d12'), cc.find_library('dxgi'),
                          cc.find_library('d3dcompiler_47'), cc.find_library('synchronization')],
           link_args: '-static', install: true, install_dir: private_dir / 'examples')
