tools_include = include_directories('include')
tools_private = include_directories('.')
tools_sources = files(
  'check/check.c',
  'corpus/capture_test.c', 'corpus/corpus_merge.c', 'corpus/corpus_run.c', 'corpus/external_compare.c',
  'corpus/failure_report.c', 'corpus/golden_compare.c', 'corpus/golden_file.c', 'corpus/golden_update.c',
  'corpus/html_report.c', 'corpus/image_store.c', 'corpus/junit_report.c', 'corpus/key_value_file.c',
  'corpus/orphan_files.c', 'corpus/report_paths.c', 'corpus/reports.c', 'corpus/settings.c', 'corpus/store_location.c',
  'corpus/test_result.c',
  'diff/covering_draw.c', 'diff/diff_frames.c', 'diff/diff_streams.c', 'diff/draw_hashes.c', 'diff/pixel_origins.c',
  'diff/recorded_results.c', 'diff/written_images.c',
  'dump/dump.c', 'dump/dump_json.c', 'dump/summary.c',
  'image/image.c', 'image/image_hash.c', 'image/plane_compare.c', 'image/planes.c', 'image/png_queue.c',
  'image/png_reader.c',
  'import/call_dependencies.c', 'import/hex_dump.c', 'import/import.c', 'import/raw_call.c',
  'inspect/edits.c', 'inspect/event_rows.c', 'inspect/formatting.c', 'inspect/fragment_report.c',
  'inspect/frame_index.c', 'inspect/inspector.c', 'inspect/navigate.c', 'inspect/overlay.c', 'inspect/pixel_history.c',
  'inspect/resources.c', 'inspect/shader_trace.c', 'inspect/stage_formula.c', 'inspect/state_report.c',
  'inspect/vertex_table.c', 'inspect/view_image.c',
  'io/capture_file.c', 'io/capture_output.c', 'io/input_set.c',
  'os/atomic_file.c', 'os/directory_tree.c', 'os/mapped_file.c',
  'os/process_pool.c', 'os/shell_command.c', 'os/temporary_file.c',
  'reduce/failure_signature.c', 'reduce/reduce.c', 'reduce/reduction_passes.c',
  'stream/decoded_fields.c', 'stream/parse_error.c', 'stream/record_layout.c',
  'stream/state_text.c', 'stream/stream_cursor.c',
  'text/assemble.c', 'text/assemble_call.c', 'text/assemble_coverage.c', 'text/assemble_image.c',
  'text/assemble_records.c', 'text/assemble_tokens.c', 'text/assemble_values.c', 'text/disassemble.c',
  'text/disassemble_tokens.c', 'text/lexer.c',
  'trim/trim.c', 'trim/trim_plan.c',
  'util/escape.c', 'util/frame_list.c', 'util/memory_limit.c', 'util/property_tree.c', 'util/string_buffer.c',
)
tools_dependencies = [driver, zlib, libm, threads, dependency('libpng'), dependency('libdeflate'),
  dependency('jansson'), dependency('libxxhash')]

tools_lib = static_library('tools', tools_sources, include_directories: tools_include, dependencies: tools_dependencies)
tools = declare_dependency(link_with: tools_lib, include_directories: tools_include, dependencies: tools_dependencies)
subdir('sample')
