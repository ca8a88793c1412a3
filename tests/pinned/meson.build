frame_hashes_arguments = [files('frame_hashes.py'), meson.project_build_root()]
frame_hashes_programs = [dp2, write_captures, hash_captures]

test('frame_hashes', python, args: frame_hashes_arguments, depends: frame_hashes_programs, timeout: 120)
test('frame_hashes_script', python, args: ['-B', files('frame_hashes_test.py')])
run_target('update-frame-hashes', command: [python, frame_hashes_arguments, '--update'], depends: frame_hashes_programs)
