hook_lib = static_library('hook', 'detour.c', 'entry.c', 'imports.c', 'log.c', 'module.c', 'path.c', 'pointer_map.c',
                          'recorder_link.c', 'settings.c', 'slot.c', 'vtable.c', dependencies: base_dep)
hook_dep = declare_dependency(link_with: hook_lib, dependencies: base_dep)
d3d12_api_source = files('d3d12_api.c')
