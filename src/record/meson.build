record_sources = files('etw_budget.c', 'etw_choice.c', 'flush.c', 'label.c', 'options.c', 'pool.c', 'stream.c')
record_sources += files('channel.c', 'codec.c', 'hitch_watch.c', 'packer.c', 'ring.c')
record_lib = static_library('record', record_sources, dependencies: base_dep)
record_dep = declare_dependency(link_with: record_lib, dependencies: base_dep)
