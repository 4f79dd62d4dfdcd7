merge_sources = files(
  'align.c', 'append.c', 'events.c', 'identity.c', 'notes.c',
)
merge_deps = [timeline_dep]
merge_dep = declare_dependency(link_with: static_library('merge', merge_sources, dependencies: merge_deps),
                               dependencies: merge_deps)
