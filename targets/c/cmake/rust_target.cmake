# Works out which Rust targets to build for.

# Sets `out` to what rustc prints for the other arguments, or to nothing if it refuses them.
function(posewire_ask_rustc out)
  execute_process(
    COMMAND "${POSEWIRE_RUSTC}" ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

function(posewire_is_installed out target)
  posewire_ask_rustc(libraries --print target-libdir --target "${target}")
  if(IS_DIRECTORY "${libraries}")
    set(${out} TRUE PARENT_SCOPE)
  else()
    set(${out} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to the target of the C compiler; on Apple's systems, for one architecture.
function(posewire_probe out architecture)
  set(CMAKE_OSX_ARCHITECTURES "${architecture}")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  # try_compile leaves out what a parent project gave to add_compile_options.
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^(-m|--target=)")
  # With warnings turned off, Clang would not print the answer.
  string(REGEX REPLACE "(^| )-w( |$)" " " CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")
  try_compile(
    POSEWIRE_PROBED "${PROJECT_BINARY_DIR}/probe" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rust_target.c"
    COMPILE_DEFINITIONS ${options} OUTPUT_VARIABLE log)
  if(NOT log MATCHES "rust-target<([a-z0-9_.-]+)>")
    message(FATAL_ERROR "posewire knows no Rust target for what ${CMAKE_C_COMPILER} builds. "
                        "Set POSEWIRE_RUST_TARGET to one from `rustc --print target-list`.")
  endif()
  set(target "${CMAKE_MATCH_1}")

  # Both have MinGW's calling convention, but only gnullvm gives each function its own section.
  if(target MATCHES "windows-gnu$")
    posewire_is_installed(has_gnu "${target}")
    posewire_is_installed(has_gnullvm "${target}llvm")
    if(has_gnullvm OR NOT has_gnu)
      string(APPEND target llvm)
    else()
      message(WARNING "--gc-sections cannot drop the unused parts of posewire until you run: "
                      "rustup target add ${target}llvm")
    endif()
  endif()
  set(${out} "${target}" PARENT_SCOPE)
endfunction()

# Sets `out` to one target, or to several for a universal binary.
function(posewire_rust_targets out)
  set(targets "${POSEWIRE_RUST_TARGET}")
  if(NOT targets AND APPLE AND CMAKE_OSX_ARCHITECTURES)
    foreach(architecture IN LISTS CMAKE_OSX_ARCHITECTURES)
      posewire_probe(target "${architecture}")
      list(APPEND targets "${target}")
    endforeach()
  elseif(NOT targets)
    posewire_probe(targets "")
  endif()

  foreach(target IN LISTS targets)
    posewire_is_installed(is_installed "${target}")
    # A target of one's own is a JSON file, whose libraries cargo is set up to build.
    if(NOT is_installed AND NOT target MATCHES "\\.json$")
      message(FATAL_ERROR "posewire needs Rust's libraries for ${target}. "
                          "Run: rustup target add ${target}")
    endif()
  endforeach()
  message(STATUS "posewire: the Rust target is ${targets}")
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()
