system_sources = files('proton.c', 'steam.c', 'tracefs.c', 'vdf.c', 'wine.c')
system_lib = static_library('system', system_sources, dependencies: base_dep)
system_dep = declare_dependency(link_with: system_lib, dependencies: base_dep)
