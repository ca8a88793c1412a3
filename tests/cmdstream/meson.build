foreach path : ['capture/capture', 'shader/bytecode', 'tokens/tokens', 'tokens/values', 'util/name_suggestion',
  'util/util']
  test('cmdstream' / path, executable(path.underscorify(), path + '_test.c',
    c_args: mojoshader.found() ? ['-DHAVE_MOJOSHADER'] : [], dependencies: [suite, cmdstream, zlib, mojoshader]))
endforeach
