live_example = executable('live', '../../../docs/examples/live.c', dependencies: driver)
test('frontends/recorder', executable('recorder_test', 'recorder_test.c', 'dx7_driver.c', dependencies: [suite, recorder]),
  depends: program + live_example)
