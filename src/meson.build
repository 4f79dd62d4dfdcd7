subdir('base')
subdir('os')
if not for_win32
  subdir('layout')
endif
subdir('record')
if has_tool
  subdir('decode')
  subdir('timeline')
  subdir('import')
  subdir('merge')
  subdir('analysis')
  subdir('compare')
  subdir('system')
  subdir('launch')
  subdir('capture')
  subdir('jobs')
  subdir('render')
  subdir('cli')
endif
if for_windows
  subdir('win')
elif host_machine.cpu_family() == 'x86_64'
  subdir('vulkan')
endif
