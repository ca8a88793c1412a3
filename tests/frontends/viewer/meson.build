if viewer.found()
  logging_viewer = executable('logging_viewer', 'logging_viewer.c', dependencies: viewer)
  test('frontends/viewer/window', executable('window_test', 'window_test.c', c_args: inspect_scene, dependencies: [suite, viewer]),
    depends: [dp2, logging_viewer], timeout: 300)
  executable('debugger_bench', '../../bench/debugger.c', include_directories: viewer_private, dependencies: viewer)
endif
