subdir('base')
subdir('layout')
if not for_windows
  subdir('cli')
endif
