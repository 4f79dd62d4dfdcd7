render_sources = files(
  'csv.c', 'document.c', 'records.c',
  'diff/json.c', 'diff/page.c', 'diff/page_frames.c', 'diff/page_side.c', 'diff/text.c',
  'page/data.c', 'page/page.c',
  'perfetto/packets.c', 'perfetto/perfetto.c', 'perfetto/protobuf.c', 'perfetto/rows.c', 'perfetto/spans.c',
  'perfetto/tracks.c',
)
render_deps = [compare_dep]
render_dep = declare_dependency(link_with: static_library('render', render_sources, viewer_source, dependencies: render_deps),
                                dependencies: render_deps)
