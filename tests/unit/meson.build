cmocka_dep = dependency('cmocka', required: false, disabler: true)

unit_tests = {
  'array': base_dep,
  'text': base_dep,
  'runner': render_dep,
  'etw': decode_dep,
  'etw_budget': record_dep,
  'pix': decode_dep,
  'modules': import_dep,
  'ring': record_dep,
  'student': compare_dep,
  'format': [layout_dep],
  'model': [layout_dep, declare_dependency(compile_args: '-DSIZES_FOLDER="@0@/tests/data/sizes"'.format(meson.project_source_root()))],
}
foreach name, dependencies : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [cmocka_dep, dependencies]), timeout: 300)
endforeach
executable('writer_stress', 'writer_stress.c', dependencies: [record_dep, dependency('threads')])
executable('simulate_rounds', 'simulate_rounds.c', dependencies: [compare_dep])
executable('simulate_trend', 'simulate_trend.c', dependencies: [compare_dep])
executable('list_spans', 'list_spans.c', dependencies: [jobs_dep])
executable('list_samples', 'list_samples.c', dependencies: [jobs_dep])
executable('list_shaders', 'list_shaders.c', dependencies: [capture_dep])
shared_module('stand_in_tracefs', 'stand_in_tracefs.c', name_prefix: '', dependencies: dependency('dl'))
executable('drive_sampler', 'drive_sampler.c', dependencies: [launch_dep])
executable('list_functions', 'list_functions.c', dependencies: [system_dep])
executable('sampled_program', 'sampled_program.c', dependencies: [dependency('dl'), dependency('threads')])
shared_module('sampled_library', 'sampled_library.c', c_args: '-Wno-missing-prototypes', dependencies: cc.find_library('m'))
