capture_sources = files(
  'capture.c', 'check.c', 'overlaps.c', 'shaders.c', 'sizes.c', 'support.c',
  'gfxr/annotation.c', 'gfxr/bytecode.c', 'gfxr/parameters.c', 'gfxr/reader.c',
  'repair/first_fit.c', 'repair/groups.c', 'repair/inheritance.c', 'repair/pack.c', 'repair/repair.c',
  'repair/skyline.c', 'repair/sweep.c', 'repair/write.c',
  'scan/calls.c', 'scan/features.c', 'scan/heaps.c', 'scan/interfaces.c', 'scan/lifetimes.c', 'scan/state.c', 'scan/objects.c',
  'scan/resources.c', 'scan/scan.c', 'scan/setup.c', 'scan/tile_table.c', 'scan/tiles.c',
)
capture_lib = static_library('capture', capture_sources, dependencies: [layout_dep, tool_base_dep])
capture_dep = declare_dependency(link_with: capture_lib, dependencies: [layout_dep, tool_base_dep])
