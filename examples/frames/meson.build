executable('frames', 'gpu.c', 'list.c', 'main.c', 'options.c', 'pipelines.c', 'reference.c', 'renderer.c',
           'shadow_shader.c', 'slow_calls.c', truth_source,
           include_directories: public_include,
           c_args: '-fno-optimize-sibling-calls', # a tail call in slow_calls.c would write to its caller's variables
           dependencies: [d3d12_headers_dep, cc.find_library('d3d12'), cc.find_library('dxgi'),
                          cc.find_library('d3dcompiler_47')],
           link_args: '-static', install: true, install_dir: private_dir / 'examples')
