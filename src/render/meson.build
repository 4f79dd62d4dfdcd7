render_sources = files(
  'base64.c', 'bottleneck.c', 'code.c', 'frames.c', 'console.c', 'csv.c', 'doctor.c', 'document.c', 'note.c',
  'pacing.c', 'pipelines.c', 'records.c', 'redact.c', 'stalls.c',
  'captures/check.c', 'captures/faults.c', 'captures/notes.c', 'captures/replay.c',
  'diff/json.c', 'diff/page.c', 'diff/page_excerpt.c', 'diff/sentences.c', 'diff/text.c',
  'diff/gates.c', 'diff/counters.c', 'diff/images.c', 'diff/pacing.c', 'diff/ranking.c', 'diff/work.c',
  'page/data.c', 'page/encode.c', 'page/facts.c', 'page/page.c',
  'perfetto/packets.c', 'perfetto/perfetto.c', 'perfetto/protobuf.c', 'perfetto/rows.c', 'perfetto/samples.c', 'perfetto/spans.c',
  'perfetto/tracks.c',
  'report/json.c', 'report/marker_choice.c', 'report/tables.c', 'report/text.c',
  'counters.c', 'estimate.c', 'log.c', 'machine.c', 'self_test.c', 'suite.c',
  'memory.c', 'diff/memory.c',
)
render_sources += files('trend/cause.c', 'trend/command.c', 'trend/json.c', 'trend/page.c', 'trend/sentences.c', 'trend/text.c')
render_deps = [jobs_dep]
render_dep = declare_dependency(link_with: static_library('render', render_sources, viewer_source, dependencies: render_deps),
                                dependencies: render_deps)
