fuzzing = declare_dependency(link_with:
  static_library('fuzzing', 'generate.c', 'generate_shaders.c', 'play.c', dependencies: tools), dependencies: tools)

write_captures = executable('write-captures', 'write_captures.c', dependencies: fuzzing)
hash_captures = executable('hash-captures', 'hash_captures.c', dependencies: fuzzing)
test('same_bits', executable('same_bits_test', 'same_bits_test.c', dependencies: [suite, fuzzing]), depends: program)

# inputs/TARGET holds a few seeds and every finding so far.
replay = static_library('replay', 'replay.c', dependencies: fuzzing)
foreach target : ['capture', 'commands', 'golden', 'raw', 'shader', 'text']
  code = static_library('target_' + target, target + '.c', dependencies: fuzzing,
    include_directories: [driver_private, tools_private])
  test('fuzz_' + target, executable('replay-' + target, link_whole: [replay, code], dependencies: fuzzing),
    args: meson.current_source_dir() / 'inputs' / target)
  if get_option('fuzz')
    executable('fuzz-' + target, link_whole: code, dependencies: fuzzing, link_args: '-fsanitize=fuzzer')
  endif
endforeach
