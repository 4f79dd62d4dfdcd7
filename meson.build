project('dxparity', 'c', version: '0.1.0', license: 'MIT', meson_version: '>= 0.63',
        default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'])

# The project is configured once for each system: natively for the command-line tool, and with a file from
# cross/ for dxparity.exe and what runs inside a game. All install into one prefix.
for_windows = host_machine.system() == 'windows'
cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DDXPARITY_VERSION="@0@"'.format(meson.project_version()),
                      '-Wshadow', '-Wmissing-prototypes', '-Wvla', '-Wno-missing-field-initializers', language: 'c')
src_include = include_directories('src')
public_include = include_directories('include')
private_dir = 'lib/dxparity' # the tool looks here, from its own folder, whatever the system's libdir

# A 32-bit game gets Direct3D 9 and the recorder, and nothing of Direct3D 12.
for_win32 = for_windows and host_machine.cpu_family() == 'x86'
if for_win32
  private_dir = private_dir / 'x86'
endif

install_headers('include/dxparity.h')
install_man('docs/dxparity.1')
install_data('README.md', 'CHANGELOG.md', 'LICENSE', install_dir: get_option('datadir') / 'doc/dxparity')
install_subdir('docs', exclude_files: 'dxparity.1', install_dir: get_option('datadir') / 'doc/dxparity')

# Windows gets the command-line tool too, if its libraries are there.
has_tool = not for_win32
codec_deps = []
foreach name : has_tool ? ['expat', 'jansson', 'liblz4', 'libzstd', 'zlib'] : []
  codec_deps += dependency(name, required: not for_windows, static: for_windows or get_option('static'))
  has_tool = has_tool and codec_deps[-1].found()
endforeach
summary('Command-line tool', has_tool, bool_yn: true)

if has_tool
  subdir('viewer')
endif
subdir('src')
subdir('examples')
if get_option('tests') and not for_win32
  subdir('tests')
endif
if get_option('tests') and not for_windows
  subdir('fuzz')
endif
