# Programs and DLLs for the tests in tests/cli, which run them under Wine.
test_options = {'include_directories': src_include, 'dependencies': d3d12_headers_dep, 'link_args': '-static'}
executable('game', 'game.c', d3d12_api_source, kwargs: test_options)
lane_options = test_options + {'link_with': static_library('lanes', 'lanes.c', d3d12_api_source, kwargs: test_options),
                               'link_args': ['-static', '-ldxgi']}
foreach name : ['submitter', 'features', 'commands', 'runtimes', 'overlay', 'adapters', 'memory']
  executable(name, name + '.c', kwargs: lane_options)
endforeach
executable('slow_calls', 'slow_calls.c', kwargs: lane_options + {'include_directories': [src_include, public_include]})
executable('slow_locks', 'slow_locks.c', link_args: '-static')
executable('waits', 'waits.c', kwargs: lane_options + {'include_directories': [src_include, public_include]})
executable('unmarked', 'unmarked.c', '../../examples/frames/shadow_shader.c',
           kwargs: lane_options + {'link_args': ['-static', '-ldxgi', '-ld3d12', '-ld3dcompiler_47']})
executable('ten_pipelines', 'ten_pipelines.c',
           kwargs: lane_options + {'link_args': ['-static', '-ldxgi', '-ld3d12', '-ld3dcompiler_47']})
shared_module('mock_gpu', 'mock_gpu.c', 'mock_bypass.c', 'mock_proton.c', d3d12_api_source, name_prefix: '',
              c_args: '-Wno-unused-parameter', kwargs: test_options)
shared_module('mock_driver', 'mock_driver.c', name_prefix: '', kwargs: test_options)
shared_module('mock_runtime', 'mock_runtime.c', d3d12_api_source, name_prefix: '', kwargs: test_options)
shared_module('layer', 'layer.c', name_prefix: '', kwargs: test_options)
shared_module('faulty_runtime', 'faulty_runtime.c', name_prefix: '', kwargs: test_options)

executable('hook_test', 'hook_test.c', kwargs: test_options)
foreach digit : ['1', '2']
  shared_module('hook_user_' + digit, 'hook_user.c', c_args: '-DDIGIT=' + digit, name_prefix: '',
                dependencies: hook_dep, link_args: '-static')
endforeach

# The mock has an API set's name, because a game's own DLLs are never taken for ETW.
etw_mock_name = 'api-ms-win-eventing-mock-l1-1-0'
etw_mock = shared_library(etw_mock_name, 'mock_etw.c', name_prefix: '', c_args: '-Wno-missing-prototypes', link_args: '-static')
etw_engine = shared_library('etw_engine', 'etw_plugin.c', name_prefix: '', link_args: ['-static', '-ld3d12'],
                            c_args: ['-DPROVIDER_NUMBER=4', '-DIMPORTS_DIRECT3D'])
shared_module('etw_plugin', 'etw_plugin.c', name_prefix: '', c_args: '-DPROVIDER_NUMBER=5', link_args: '-static')
executable('etw_program', 'etw_program.c', link_with: etw_engine, link_args: ['-static', '-ld3d12'])
executable('etw_on_mock', 'etw_program.c', c_args: '-DMOCK_DLL="@0@.dll"'.format(etw_mock_name), link_with: etw_mock,
           link_args: ['-static', '-ld3d12'])
executable('etw_flood', 'etw_flood.c', link_args: ['-static', '-ld3d12'])
executable('marking', 'marking.c', include_directories: public_include, link_args: '-static')
executable('stand_in_replayer', 'stand_in_replayer.c', d3d12_api_source,
           kwargs: test_options + {'link_args': ['-static', '-ld3d12', '-ldxgi']})
executable('d3d11_frames', 'd3d11_frames.c', link_args: ['-static', '-ld3d11', '-ldxguid'])
executable('echo', 'echo.c', link_args: '-static')
