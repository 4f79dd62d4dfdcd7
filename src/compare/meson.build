compare_sources = files(
  'attribute.c',
  'causes.c',
  'caveats.c',
  'coarse.c',
  'comparison.c',
  'fold.c',
  'graph.c',
  'graph_parts.c',
  'graph_queues.c',
  'graph_threads.c',
  'hitches.c',
  'measure.c',
  'notes.c',
  'pairing.c',
  'path.c',
  'pieces.c',
  'rank.c',
  'replicates.c',
  'run.c',
  'series.c',
  'setup.c',
  'warm_up.c',
)
compare_deps = [analysis_dep, cc.find_library('m', required: false)]
compare_lib = static_library('compare', compare_sources, dependencies: compare_deps)
compare_dep = declare_dependency(link_with: compare_lib, dependencies: compare_deps)
