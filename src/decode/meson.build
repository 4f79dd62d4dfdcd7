decode_sources = files(
  'append.c', 'pix.c', 'xml.c',
  'etw/etw.c', 'etw/event_info.c', 'etw/fields.c', 'etw/manifest.c', 'etw/schemas.c', 'etw/tracelogging.c',
)
decode_deps = [tool_base_dep]
decode_dep = declare_dependency(link_with: static_library('decode', decode_sources, dependencies: decode_deps),
                                dependencies: decode_deps)
