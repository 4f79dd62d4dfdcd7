compare_sources = files(
  'attribute.c', 'caveats.c', 'coarse.c', 'comparison.c', 'counters.c', 'figures.c', 'fold.c', 'fold_below.c', 'folder.c',
  'gates.c', 'hitches.c', 'measure.c', 'notes.c', 'pacing.c', 'pacing_series.c',
  'pairing.c', 'phases.c', 'pipelines.c', 'places.c', 'rank.c', 'ranking.c',
  'replicates.c', 'rounds.c', 'run.c', 'sensors.c', 'series.c',
  'setup.c', 'shares.c', 'sights.c', 'student.c', 'verdict.c', 'wild.c', 'work.c', 'work_differences.c',
  'memory.c',
)
compare_sources += files(
  'trend/build.c', 'trend/cost.c', 'trend/course.c', 'trend/fit.c', 'trend/noise.c', 'trend/quantities.c', 'trend/regression.c',
  'trend/search.c', 'trend/trend.c',
)
compare_lib = static_library('compare', compare_sources, dependencies: analysis_dep)
compare_dep = declare_dependency(link_with: compare_lib, dependencies: analysis_dep)
