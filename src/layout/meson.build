model_sources = files('amd.c', 'amd_polaris.c', 'format.c', 'intel.c', 'model.c', 'nvidia.c', 'portable.c', 'surface.c',
                      'texture.c')
layout_lib = static_library('layout', model_sources, 'describe.c', 'feature.c', 'interfaces.c', 'padding.c', 'profile.c',
                            'resource.c', 'target.c', dependencies: base_dep)
layout_dep = declare_dependency(link_with: layout_lib, dependencies: base_dep)
