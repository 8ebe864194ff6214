project('reader-state', 'cpp', default_options: ['cpp_std=c++20', 'buildtype=release'])

executable('reader-state', 'main.cpp', dependencies: dependency('anymsg'))
