# Every folder uses base and os, so the two are built as one. What runs inside a game links only the first part.
base_sources += files('clock.c', 'file.c', 'path.c', 'text_file.c')
if for_windows
  base_sources += files('win32.c')
endif
text_deps = for_windows ? [] : cc.find_library('unistring', static: get_option('static'))
base_lib = static_library('base', base_sources, include_directories: src_include)
base_dep = declare_dependency(link_with: base_lib, include_directories: src_include, dependencies: text_deps)
if not has_tool
  subdir_done()
endif

tool_base_sources += files('folder.c', 'output.c', 'scratch.c', 'shell.c', 'thread.c', 'window.c')
foreach name : ['folder', 'interrupt', 'output', 'platform', 'process', 'running']
  tool_base_sources += files(name + (for_windows ? '_win32.c' : '_posix.c'))
endforeach
tool_base_deps = [base_dep, codec_deps, for_windows ? [] : dependency('threads')]
tool_base_dep = declare_dependency(link_with: static_library('tool_base', tool_base_sources, dependencies: tool_base_deps),
                                   dependencies: tool_base_deps)
