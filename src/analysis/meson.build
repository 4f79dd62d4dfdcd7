analysis_sources = files(
  'analysis.c', 'bottleneck.c', 'chain.c', 'coverage.c', 'frame_events.c', 'frames.c', 'functions.c', 'hitches.c',
  'layers.c', 'marks.c', 'pacing.c', 'phases.c', 'pipelines.c', 'stall_groups.c', 'stalls.c', 'statistics.c', 'totals.c',
  'counters.c', 'log.c', 'screen.c', 'smoothness.c', 'translation.c', 'usage.c', 'warnings.c',
  'growth.c', 'memory.c',
  'graph/causes.c', 'graph/driver.c', 'graph/runtime_threads.c', 'graph/gaps.c', 'graph/graph.c', 'graph/naming.c', 'graph/pieces.c',
  'graph/queues.c', 'graph/samples.c', 'graph/threads.c', 'graph/turns.c', 'graph/walk.c',
)
analysis_deps = [timeline_dep, cc.find_library('m', required: false)]
analysis_lib = static_library('analysis', analysis_sources, dependencies: analysis_deps)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: analysis_deps)
