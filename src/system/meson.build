system_sources = files('appinfo.c', 'dll.c', 'pe_image.c', 'proton.c', 'sandbox.c', 'shortcuts.c', 'steam.c',
                       'steam_settings.c', 'sysfs.c', 'vdf.c', 'vdf_binary.c', 'wine.c', 'wine_order.c')
if not for_windows
  system_sources += files('perf.c', 'symbols/elf.c', 'symbols/mappings.c', 'symbols/pe.c', 'symbols/read.c', 'symbols/symbols.c',
                          'symbols/unwind_elf.c', 'symbols/unwind_pe.c', 'tracefs.c')
endif
system_lib = static_library('system', system_sources, dependencies: tool_base_dep)
system_dep = declare_dependency(link_with: system_lib, dependencies: tool_base_dep)
