if not for_windows
  shared_module('wide_layer', 'wide_layer.c')
  configure_file(input: 'wide_layer.json', output: 'wide_layer.json', copy: true)
  foreach name : ['slow_driver', 'small_driver']
    shared_module(name, name + '.c', dependencies: dependency('dl'), gnu_symbol_visibility: 'hidden',
                  link_args: '-Wl,-z,nodelete')
    configure_file(input: name + '.json', output: name + '.json', copy: true)
  endforeach
  subdir_done()
endif

truth_source = files('truth.c')
executable('triangle9', 'triangle9.c', truth_source, dependencies: cc.find_library('d3d9'), link_args: '-static',
           install: true, install_dir: private_dir / 'examples')
install_data('triangle9.man', install_dir: private_dir / 'examples')
if for_win32
  subdir_done()
endif

executable('sizes', 'sizes.c', truth_source, dependencies: [d3d12_headers_dep, cc.find_library('d3d12')],
           link_args: '-static', install: true, install_dir: private_dir / 'examples')
subdir('frames')
subdir('jobs')
