# Defines posewire::posewire, which cargo builds. Use it with add_subdirectory or FetchContent, or
# install it for find_package.
cmake_minimum_required(VERSION 3.21)
file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(posewire VERSION ${version} LANGUAGES C)

set(POSEWIRE_RUST_TARGET "" CACHE STRING "The Rust target to build for, if not this machine's")
set(POSEWIRE_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(POSEWIRE_BUILD_TESTS "Build the tests and the example" ${PROJECT_IS_TOP_LEVEL})
option(POSEWIRE_INSTALL "Install the library, the header and a package" ${PROJECT_IS_TOP_LEVEL})
find_program(POSEWIRE_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

if(CMAKE_CROSSCOMPILING AND NOT POSEWIRE_RUST_TARGET)
  message(FATAL_ERROR "When cross-compiling, set POSEWIRE_RUST_TARGET to a Rust target triple.")
endif()
set(target_option "")
if(POSEWIRE_RUST_TARGET)
  set(target_option --target "${POSEWIRE_RUST_TARGET}")
endif()

# Make names a job server that it does not pass on, which Rust's tools would warn of.
set(outside_make "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS)

# Always the release profile, whose link-time optimisation keeps the Rust runtime private. And only
# the one object that this makes: cargo's archive also defines sqrt, fmod and more, which would take
# the place of the C library's throughout the game.
set(emitted "${POSEWIRE_CARGO_DIR}/${POSEWIRE_RUST_TARGET}/release/posewire.o")
set(object "${CMAKE_CURRENT_BINARY_DIR}/posewire${CMAKE_C_OUTPUT_EXTENSION}")
add_custom_target(
  posewire_cargo
  COMMAND ${outside_make} "${POSEWIRE_CARGO}" rustc --release --locked ${target_option}
          --target-dir "${POSEWIRE_CARGO_DIR}" -- "--emit=obj=${emitted}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${emitted}" "${object}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${object}"
  USES_TERMINAL VERBATIM)

add_library(posewire STATIC "${object}")
set_target_properties(posewire PROPERTIES LINKER_LANGUAGE C)
target_include_directories(posewire INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
add_dependencies(posewire posewire_cargo)
add_library(posewire::posewire ALIAS posewire)

if(POSEWIRE_INSTALL)
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  set(package "${CMAKE_INSTALL_LIBDIR}/cmake/posewire")
  write_basic_package_version_file(posewire-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS posewire EXPORT posewire-config INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(FILES include/posewire.h TYPE INCLUDE)
  install(EXPORT posewire-config NAMESPACE posewire:: DESTINATION "${package}")
  install(FILES "${PROJECT_BINARY_DIR}/posewire-config-version.cmake" DESTINATION "${package}")
endif()

if(POSEWIRE_BUILD_TESTS)
  enable_language(CXX)
  enable_testing()
  set(CMAKE_C_EXTENSIONS OFF)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_C_STANDARD 99)
  set(CMAKE_CXX_STANDARD 17)
  add_subdirectory(example)
  add_subdirectory(tests)
endif()
