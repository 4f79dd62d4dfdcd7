import_sources = files(
  'dxp.c',
  'dxp_calls.c',
  'dxp_file.c',
  'dxp_queues.c',
  'dxp_work.c',
  'import.c',
  'log_table.c',
  'log_text.c',
  'mangohud.c',
  'markers.c',
  'presentmon.c',
  'presentmon_clock.c',
  'presentmon_frames.c',
  'queue_profile.c',
  'queue_profile_json.c',
  'queue_profile_links.c',
)
import_lib = static_library('import', import_sources, dependencies: [timeline_dep, decode_dep])
import_dep = declare_dependency(link_with: import_lib, dependencies: [timeline_dep, decode_dep])
