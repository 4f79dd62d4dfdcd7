cmocka_dep = dependency('cmocka', required: false, disabler: true)

unit_tests = {
}
foreach name, dependencies : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [cmocka_dep, dependencies]), timeout: 300)
endforeach
