analysis_sources = files(
  'analysis.c',
  'bottleneck.c',
  'coverage.c',
  'explain.c',
  'frame_events.c',
  'frames.c',
  'marks.c',
  'stall_groups.c',
  'stalls.c',
  'statistics.c',
  'totals.c',
  'turns.c',
)
analysis_lib = static_library('analysis', analysis_sources, dependencies: timeline_dep)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: timeline_dep)
