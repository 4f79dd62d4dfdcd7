# It runs inside Proton's container, so it links only the C library. The loader unloads a layer with each instance, which
# must not lose its state. For -fno-optimize-sibling-calls, see the recorder's build file.
shared_module('dxparity_vulkan',
              files('calls.c', 'facts.c', 'gpu_timer.c', 'layer.c', 'memory.c', 'output.c', 'present.c', 'queue.c',
                    'waits.c'),
              link_with: [record_lib, base_lib], include_directories: src_include, gnu_symbol_visibility: 'hidden',
              c_args: '-fno-optimize-sibling-calls',
              link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL', '-Wl,--gc-sections', '-Wl,--as-needed'],
              install: true, install_dir: private_dir)
install_data('dxparity.json', install_dir: private_dir / 'vulkan/implicit_layer.d')
