wrap_allocators = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'strdup', 'vasprintf', 'realpath',
  'fdopen', 'libdeflate_alloc_compressor', '_exit', 'SDL_WaitEventTimeout']
  wrap_allocators += '-Wl,--wrap=' + name
endforeach
dp2_failing = executable('dp2-failing', 'failing_allocator.c', link_whole: cli_lib, dependencies: [tools, viewer],
  link_args: wrap_allocators)

foreach name : ['allocation', 'commands', 'render', 'usage', 'work_limit']
  test('frontends/cli' / name, executable(name + '_test', name + '_test.c', dependencies: [suite, tools, viewer]),
    depends: [program, dp2_failing, man_page, completion])
endforeach
test('frontends/cli/memory_limit', python, timeout: 120, args: get_option('b_sanitize') == 'none' ?
  [files('memory_limit.py'), dp2] : [skip, 'memory_limit', 'built with a sanitizer'])

test('corpus', dp2, args: ['test', meson.project_source_root() / 'tests/corpus'])
test('manual', python, args: [files('manual.py'), meson.project_build_root()], depends: program, timeout: 120)
