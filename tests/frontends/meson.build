subdir('cli')
subdir('recorder')
subdir('viewer')
