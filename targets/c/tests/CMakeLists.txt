add_library(support STATIC support.c arena.c puppet.c)
target_link_libraries(support PUBLIC posewire::posewire)

foreach(name abi arguments character codec conventions netcode refusals replicate scene states sync)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(cpp cpp.cpp)
target_link_libraries(cpp PRIVATE support)
add_test(NAME cpp COMMAND cpp)

# Another Rust library, with std and without, on either side of ours on the linker's line.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/neighbour/lib.rs")
  set(std_options "")
  set(bare_options --cfg bare -C panic=abort)
  foreach(kind std bare)
    set(neighbour "${CMAKE_CURRENT_BINARY_DIR}/libneighbour_${kind}.a")
    add_custom_command(
      OUTPUT "${neighbour}"
      COMMAND ${outside_make} "${POSEWIRE_RUSTC}" --edition 2024 --crate-type staticlib
              --crate-name ${kind}_neighbour -D warnings ${${kind}_options}
              --target "${rust_target}"
              -o "${neighbour}" "${source}"
      DEPENDS "${source}"
      VERBATIM)
    add_custom_target(neighbour_${kind} DEPENDS "${neighbour}")
    set(before "${neighbour}" posewire::posewire)
    set(after posewire::posewire "${neighbour}")
    foreach(order before after)
      set(name neighbour_${kind}_${order})
      add_executable(${name} neighbour/main.c support.c)
      add_dependencies(${name} neighbour_${kind})
      target_link_libraries(${name} PRIVATE ${${order}} pthread ${CMAKE_DL_LIBS})
      add_test(NAME ${name} COMMAND ${name})
    endforeach()
  endforeach()
endif()
