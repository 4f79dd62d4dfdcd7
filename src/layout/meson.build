model_sources = files('models/amd.c', 'models/amd_polaris.c', 'models/format.c', 'models/intel.c', 'model.c', 'models/nvidia.c', 'models/portable.c', 'models/surface.c',
                      'models/texture.c')
layout_lib = static_library('layout', model_sources, 'describe.c', 'feature.c', 'interfaces.c', 'padding.c', 'profile.c',
                            'resource.c', 'target.c', dependencies: base_dep)
layout_dep = declare_dependency(link_with: layout_lib, dependencies: base_dep)
