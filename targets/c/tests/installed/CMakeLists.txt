# A project of its own, which finds the installed package and links it into a shared library too.
cmake_minimum_required(VERSION 3.21)
project(installed LANGUAGES C CXX)
find_package(posewire 0.1 REQUIRED)

add_library(support SHARED ../support.c)
target_link_libraries(support PRIVATE posewire::posewire)
add_executable(codec ../codec.c)
target_link_libraries(codec PRIVATE support posewire::posewire)
add_executable(smallest ../../example/smallest.cpp)
target_compile_features(smallest PRIVATE cxx_std_17)
target_link_libraries(smallest PRIVATE posewire::posewire)
