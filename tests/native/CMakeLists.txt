find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(FATAL_ERROR "Catch2 was not found. Install catch2 (Debian, conda-forge, Homebrew), or "
                      "add its prefix to CMAKE_PREFIX_PATH.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(core_tests ${sources})
unite_by_folder(core_tests ${sources})
target_link_libraries(core_tests PRIVATE tensornest_core Catch2::Catch2WithMain)
target_compile_options(core_tests PRIVATE -O1) # compiles in half the time
add_test(NAME core_tests COMMAND core_tests)
