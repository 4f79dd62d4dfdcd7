# Programs and DLLs for the tests in tests/cli, which run them under Wine.
test_options = {'include_directories': src_include, 'dependencies': d3d12_headers_dep, 'link_args': '-static'}
executable('game', 'game.c', d3d12_api_source, kwargs: test_options)
shared_module('mock_runtime', 'mock_runtime.c', d3d12_api_source, name_prefix: '', kwargs: test_options)
shared_module('layer', 'layer.c', name_prefix: '', kwargs: test_options)

executable('hook_test', 'hook_test.c', kwargs: test_options)
foreach digit : ['1', '2']
  shared_module('hook_user_' + digit, 'hook_user.c', c_args: '-DDIGIT=' + digit, name_prefix: '',
                dependencies: hook_dep, link_args: '-static')
endforeach
