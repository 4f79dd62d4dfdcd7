timeline_sources = files(
  'clock_map.c',
  'fences.c',
  'finish.c',
  'query.c',
  'timeline.c',
)
timeline_lib = static_library('timeline', timeline_sources, dependencies: base_dep)
timeline_dep = declare_dependency(link_with: timeline_lib, dependencies: base_dep)
