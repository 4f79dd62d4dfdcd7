timeline_sources = files(
  'clock_map.c',
  'fences.c',
  'finish.c',
  'memory.c',
  'query.c',
  'timeline.c',
)
timeline_lib = static_library('timeline', timeline_sources, dependencies: tool_base_dep)
timeline_dep = declare_dependency(link_with: timeline_lib, dependencies: tool_base_dep)
