import_sources = files(
  'import.c', 'importer.c', 'markers.c', 'modules.c', 'notes.c',
  'dxp/parts.c', 'dxp/samples.c', 'dxp/vulkan_calls.c', 'dxp/vulkan_waits.c', 'dxp/vulkan_work.c',
  'dxp/calls.c', 'dxp/dxp.c', 'dxp/file.c', 'dxp/objects.c', 'dxp/pass_names.c', 'dxp/pass_pipelines.c',
  'dxp/passes.c', 'dxp/queues.c',
  'dxp/holders.c', 'dxp/memory.c', 'dxp/memory_failures.c', 'dxp/memory_samples.c',
  'dxp/etw.c', 'dxp/frame_work.c', 'dxp/methods.c', 'dxp/tallies.c', 'dxp/waits.c', 'dxp/work.c',
  'etl/contexts.c', 'etl/display.c', 'etl/etl.c', 'etl/fences.c', 'etl/file.c', 'etl/merge.c', 'etl/packets.c',
  'etl/presents.c', 'etl/record.c', 'etl/runtimes.c', 'etl/schedule.c', 'etl/threads.c', 'etl/xpress.c',
  'etl/images.c', 'etl/samples.c',
  'ftrace/cpu.c', 'ftrace/dat.c', 'ftrace/events.c', 'ftrace/fields.c', 'ftrace/formats.c', 'ftrace/gpu.c',
  'ftrace/i915.c', 'ftrace/jobs.c', 'ftrace/markers.c', 'ftrace/reader.c', 'ftrace/rings.c', 'ftrace/slice.c',
  'ftrace/text.c', 'ftrace/threads.c',
  'logs/afterburner.c', 'logs/capframex.c', 'logs/mangohud.c', 'logs/presentmon.c', 'logs/presentmon_clock.c',
  'logs/presentmon_frames.c', 'logs/presentmon_screen.c', 'logs/table.c', 'logs/text.c',
  'wine_log/line.c', 'wine_log/wine_log.c',
  'queue_profile/json.c', 'queue_profile/links.c', 'queue_profile/queue_profile.c',
)
import_deps = [timeline_dep, decode_dep, layout_dep, codec_deps]
import_dep = declare_dependency(link_with: static_library('import', import_sources, dependencies: import_deps),
                                dependencies: import_deps)
