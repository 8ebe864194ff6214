# The same program, against an installed anymsg.
cmake_minimum_required(VERSION 3.16)
project(reader-state CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(anymsg REQUIRED IMPORTED_TARGET anymsg)

add_executable(reader-state main.cpp)
target_compile_features(reader-state PRIVATE cxx_std_20)
target_link_libraries(reader-state PRIVATE PkgConfig::anymsg)
