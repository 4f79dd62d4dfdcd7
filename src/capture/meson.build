capture_sources = files(
  'annotation.c', 'calls.c', 'capture.c', 'check.c', 'codec.c', 'notes.c', 'objects.c', 'overlaps.c', 'pack.c',
  'pack_aliases.c', 'pack_groups.c', 'pack_sweep.c', 'parameters.c', 'reader.c', 'repair.c', 'repair_write.c', 'scan.c',
  'scan_heaps.c', 'scan_resources.c', 'scan_setup.c', 'scan_tiles.c', 'sizes.c', 'skyline.c',
)
codec_deps = [dependency('liblz4'), dependency('libzstd'), dependency('zlib')]
capture_lib = static_library('capture', capture_sources, dependencies: [layout_dep, codec_deps])
capture_dep = declare_dependency(link_with: capture_lib, dependencies: layout_dep)
