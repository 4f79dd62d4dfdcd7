harness_deps = [render_dep]
harness_lib = static_library('harness', 'harness.c', dependencies: harness_deps)

# Only clang has libFuzzer. Other builds compile the targets without linking them, so that they cannot rot.
foreach name : ['capture', 'csv', 'dxp', 'etl', 'ftrace', 'manifest', 'pe', 'pix', 'profile', 'queue_profile', 'steam',
                'symbols', 'tracelogging', 'wine_log', 'xpress']
  source = 'fuzz_' + name + '.c'
  if not import('fs').exists(source)
    continue
  endif
  if get_option('fuzzers')
    executable('fuzz_' + name, source, link_with: harness_lib, dependencies: harness_deps, link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz_' + name, source, dependencies: harness_deps)
  endif
endforeach
