# Defines posewire::posewire, which cargo builds. Use it with add_subdirectory or FetchContent, or
# install it for find_package and pkg-config. It is static unless BUILD_SHARED_LIBS is on.
cmake_minimum_required(VERSION 3.21)
file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(posewire VERSION ${version} LANGUAGES C
        DESCRIPTION "Quantizes, packs and replicates a game's transforms and poses")

set(POSEWIRE_RUST_TARGET "" CACHE STRING "The Rust target, if not the one that suits the C compiler")
set(POSEWIRE_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(POSEWIRE_BUILD_TESTS "Build the tests and the example" ${PROJECT_IS_TOP_LEVEL})
option(POSEWIRE_INSTALL "Install the library, the header and a package" ${PROJECT_IS_TOP_LEVEL})
set(rustup_folders "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
find_program(POSEWIRE_CARGO cargo HINTS ${rustup_folders} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_program(POSEWIRE_RUSTC rustc HINTS ${rustup_folders} NO_CMAKE_FIND_ROOT_PATH REQUIRED)

include(cmake/exports.cmake)
include(cmake/object.cmake)
include(cmake/rust_target.cmake)

posewire_rust_targets(rust_targets)
set(object "${CMAKE_CURRENT_BINARY_DIR}/posewire${CMAKE_C_OUTPUT_EXTENSION}")
posewire_add_object("${object}" "${rust_targets}")

add_library(posewire cmake/agreement.c "${object}")
add_library(posewire::posewire ALIAS posewire)
add_dependencies(posewire posewire_cargo)
target_include_directories(posewire INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

list(GET rust_targets 0 rust_target)
posewire_ask_rustc(rust_cfg --print cfg --target "${rust_target}")
string(REGEX MATCH "target_pointer_width=.([0-9]+)" _ "${rust_cfg}")
target_compile_definitions(posewire PRIVATE POSEWIRE_RUST_POINTER_BITS=${CMAKE_MATCH_1})

# Other processors have no instructions for fmin and fmax.
set(pc_maths "")
if(NOT rust_target MATCHES "^(x86_64|i686|aarch64)" AND CMAKE_C_COMPILER_ID MATCHES "GNU|^Clang"
   AND NOT WIN32)
  target_link_libraries(posewire PRIVATE m)
  set(pc_maths -lm)
endif()

get_target_property(type posewire TYPE)
if(type STREQUAL "SHARED_LIBRARY")
  # Later versions keep all that earlier ones have, so the name that programs ask for stays.
  set_target_properties(posewire PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  posewire_export_only(posewire "${PROJECT_SOURCE_DIR}/include/posewire.h")
endif()

if(POSEWIRE_INSTALL)
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  set(package "${CMAKE_INSTALL_LIBDIR}/cmake/posewire")
  write_basic_package_version_file(posewire-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS posewire EXPORT posewire-config INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(DIRECTORY include/ TYPE INCLUDE)
  install(EXPORT posewire-config NAMESPACE posewire:: DESTINATION "${package}")
  install(FILES "${PROJECT_BINARY_DIR}/posewire-config-version.cmake" DESTINATION "${package}")

  # The paths start from the file's own, so they hold under `--prefix` and after a move.
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix_from_pc
             BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  cmake_path(APPEND pc_libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
  cmake_path(APPEND pc_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
  configure_file(cmake/posewire.pc.in posewire.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/posewire.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(POSEWIRE_BUILD_TESTS)
  enable_language(CXX)
  enable_testing()
  set(CMAKE_C_EXTENSIONS OFF)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_C_STANDARD 99)
  set(CMAKE_CXX_STANDARD 17)
  if(WIN32 AND type STREQUAL "SHARED_LIBRARY")
    # Windows looks for a DLL beside the program.
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  endif()
  add_subdirectory(example)
  add_subdirectory(tests)
endif()
