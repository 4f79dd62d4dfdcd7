export_sources = files(
  'page.c',
  'page_data.c',
)
export_lib = static_library('export', export_sources, viewer_source, dependencies: analysis_dep)
export_dep = declare_dependency(link_with: export_lib, dependencies: analysis_dep)
