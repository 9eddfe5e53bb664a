file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tensornest_core STATIC ${sources})
target_include_directories(tensornest_core PUBLIC .)

find_path(FAST_FLOAT_DIR fast_float/fast_float.h HINTS ${CMAKE_PREFIX_PATH} /usr /opt/homebrew
          PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH)
if(NOT FAST_FLOAT_DIR)
  message(FATAL_ERROR "fast_float was not found. Install libfast-float-dev (Debian) or fast_float "
                      "(conda-forge, Homebrew), or add its prefix to CMAKE_PREFIX_PATH.")
endif()
# Only this one folder is exposed: the host's other headers beside it would break a wasm build.
set(third_party ${CMAKE_CURRENT_BINARY_DIR}/third_party)
file(MAKE_DIRECTORY ${third_party})
file(CREATE_LINK ${FAST_FLOAT_DIR}/fast_float ${third_party}/fast_float SYMBOLIC)
target_include_directories(tensornest_core SYSTEM PRIVATE ${third_party})

if(EMSCRIPTEN)
  set(wasm_features -msimd128 -fwasm-exceptions)
  target_compile_options(tensornest_core PUBLIC ${wasm_features})
  target_link_options(tensornest_core PUBLIC ${wasm_features})
endif()
if(TENSORNEST_THREADS)
  target_compile_definitions(tensornest_core PUBLIC TENSORNEST_THREADS)
  target_compile_options(tensornest_core PUBLIC -pthread)
  target_link_options(tensornest_core PUBLIC -pthread)
endif()
