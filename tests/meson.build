if not for_windows
  subdir('unit')
endif
if for_windows
  subdir('win')
endif
