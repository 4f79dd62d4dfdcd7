layout_lib = static_library('layout', 'resource.c', dependencies: base_dep)
layout_dep = declare_dependency(link_with: layout_lib, dependencies: base_dep)
