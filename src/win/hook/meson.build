hook_lib = static_library('hook', 'log.c', 'module.c', 'path.c', 'pointer_map.c', 'settings.c', 'vtable.c',
                          dependencies: base_dep)
hook_dep = declare_dependency(link_with: hook_lib, dependencies: base_dep)
