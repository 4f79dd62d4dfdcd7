subdir('base')
subdir('layout')
