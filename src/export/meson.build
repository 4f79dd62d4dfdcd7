export_sources = files(
  'csv.c',
  'page.c',
  'page_data.c',
  'perfetto.c',
  'perfetto_packets.c',
  'perfetto_rows.c',
  'perfetto_spans.c',
  'perfetto_tracks.c',
  'protobuf.c',
  'records.c',
)
export_lib = static_library('export', export_sources, viewer_source, dependencies: analysis_dep)
export_dep = declare_dependency(link_with: export_lib, dependencies: analysis_dep)
