if not for_windows
  subdir('unit')
endif
