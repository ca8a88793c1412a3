cmdstream_include = include_directories('include')
cmdstream_sources = files(
  'capture/capture_decode.c', 'capture/capture_encoder.c', 'capture/capture_reader.c', 'capture/capture_writer.c',
  'capture/decompressor.c', 'capture/read_ahead.c',
  'shader/assemble.c', 'shader/decode.c', 'shader/disassemble.c', 'shader/error.c', 'shader/flow.c', 'shader/tables.c',
  'shader/tokens.c', 'shader/validate.c',
  'tokens/dp2_builder.c', 'tokens/dp2_names.c', 'tokens/dp2_parser.c', 'tokens/dp2_states.c', 'tokens/dp2_tokens.c',
  'tokens/dp2_values.c', 'tokens/dp2_vertex_layout.c', 'tokens/query_response.c',
  'util/byte_buffer.c', 'util/error.c', 'util/name_suggestion.c', 'util/parse_integer.c',
  'util/hash_map.c',
)

cmdstream_lib = static_library('cmdstream', cmdstream_sources, include_directories: cmdstream_include,
  dependencies: [zlib, libm, threads], gnu_symbol_visibility: 'hidden')
cmdstream = declare_dependency(link_with: cmdstream_lib, include_directories: cmdstream_include)
