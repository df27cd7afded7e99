# Has cargo build the one object file that the library consists of.
#
# It is always the release profile, whose link-time optimisation keeps the Rust runtime private. And
# it is not cargo's archive, which also defines sqrt, fmod and more: they would take the place of the
# C library's throughout the game.

# Make names a job server that it does not pass on, which Rust's tools would warn of.
set(outside_make "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS)

# Adds the target posewire_cargo, which keeps `object` up to date for `rust_targets`.
function(posewire_add_object object rust_targets)
  set(environment "")
  if(IOS AND CMAKE_OSX_DEPLOYMENT_TARGET)
    set(environment "IPHONEOS_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
  elseif(APPLE AND CMAKE_OSX_DEPLOYMENT_TARGET)
    set(environment "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
  endif()

  set(commands "")
  set(made "")
  foreach(target IN LISTS rust_targets)
    cmake_path(GET target FILENAME folder)
    string(REGEX REPLACE "\\.json$" "" folder "${folder}")
    set(emitted "${POSEWIRE_CARGO_DIR}/${folder}/release/posewire.o")
    list(APPEND made "${emitted}")
    list(APPEND commands
         COMMAND ${outside_make} ${environment} "${POSEWIRE_CARGO}" rustc --release --locked
                 --target "${target}" --target-dir "${POSEWIRE_CARGO_DIR}" -- "--emit=obj=${emitted}")
  endforeach()

  list(LENGTH made architectures)
  if(architectures GREATER 1)
    find_program(POSEWIRE_LIPO NAMES lipo llvm-lipo REQUIRED)
    list(APPEND commands COMMAND "${POSEWIRE_LIPO}" -create ${made} -output "${object}.new")
    set(made "${object}.new")
  endif()

  # GNU ld keeps every function that has an entry in the unwind tables. posewire never unwinds, so
  # they serve only stack traces, and stay in the configurations that are meant for those.
  if(rust_targets MATCHES "64-pc-windows-gnullvm$" AND CMAKE_C_COMPILER_ID STREQUAL "GNU"
     AND NOT BUILD_SHARED_LIBS AND NOT "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" MATCHES "Deb")
    list(APPEND commands COMMAND "${CMAKE_OBJCOPY}" -R ".pdata*" -R ".xdata*"
                                 "${made}" "${object}.new")
    set(made "${object}.new")
  endif()

  add_custom_target(
    posewire_cargo ${commands}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${made}" "${object}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS "${object}"
    USES_TERMINAL VERBATIM)
endfunction()
