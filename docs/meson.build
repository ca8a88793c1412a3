manual_dir = get_option('datadir') / 'doc/dp2emu'
install_data('../README.md', '../CHANGELOG.md', install_dir: manual_dir)
install_subdir('../docs', exclude_files: 'meson.build', install_dir: manual_dir)

# dp2 writes these from the descriptions that its --help prints.
if meson.can_run_host_binaries()
  man_page = custom_target(output: 'dp2.1', command: [dp2, '--man-page'], capture: true, install: true,
    install_dir: get_option('mandir') / 'man1')
  completion = custom_target(output: 'dp2', command: [dp2, '--bash-completion'], capture: true, install: true,
    install_dir: get_option('datadir') / 'bash-completion/completions')
endif
