add_executable(harbour main.cpp)
target_compile_features(harbour PRIVATE cxx_std_17)
target_link_libraries(harbour PRIVATE posewire::posewire)
add_test(NAME example COMMAND harbour "${CMAKE_BINARY_DIR}/harbour.pwr")
