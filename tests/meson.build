suite_lib = static_library('suite', 'support/main.c', 'support/program.c', dependencies: check,
  c_args: ['-DSOURCE_DIR="@0@"'.format(meson.project_source_root()),
    '-DBUILD_DIR="@0@"'.format(meson.project_build_root())])
suite = declare_dependency(link_with: suite_lib, include_directories: ['.', 'support'], dependencies: [check, libm])
program = [dp2, sample]
mojoshader = dependency('mojoshader', include_type: 'system', required: false)
python = find_program('python3')

test('support/count_results', python, args: files('support/count_results_test.py'))

# Stands in for a test that this configuration cannot build. Its arguments are the test's name and the reason.
skip = ['-c', 'import sys; print("SKIP %s: %s" % tuple(sys.argv[1:])); sys.exit(77)']
if not viewer.found()
  test('frontends/viewer/window', python, args: [skip, 'window', 'built without SDL2'])
endif

foreach area : ['cmdstream', 'hal', 'driver', 'tools', 'frontends', 'fuzz', 'pinned', 'compatibility']
  subdir(area)
endforeach
