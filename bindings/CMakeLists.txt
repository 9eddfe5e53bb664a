option(TENSORNEST_PROFILE "Keep function names in the .wasm, for profilers" OFF)

# Both sides of every call come from calls/*.js. Emscripten itself needs the Node that runs this.
file(GLOB descriptions CONFIGURE_DEPENDS calls/*.js)
set(generator ${PROJECT_SOURCE_DIR}/npm/scripts/generate)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/calls.generated.cpp)
add_custom_command(
  OUTPUT ${generated} calls.generated.h
  COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${generator}/cpp.js ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${descriptions} ${generator}/cpp.js ${generator}/description.js)

file(GLOB sources CONFIGURE_DEPENDS calls/*.cpp transport/*.cpp)
add_library(tensornest_bindings OBJECT ${sources} ${generated})
unite_by_folder(tensornest_bindings ${sources})
set_source_files_properties(${generated} PROPERTIES UNITY_GROUP calls)
target_include_directories(tensornest_bindings PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tensornest_bindings PUBLIC tensornest_core)
# They loop over no elements. The two errors are how a description is checked against the core.
target_compile_options(tensornest_bindings PRIVATE -Os -Werror=switch -Werror=reorder-init-list)
# Every call goes through these.
set_source_files_properties(
  ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/tensornest_bindings.dir/Unity/unity_transport_cxx.cxx
  PROPERTIES COMPILE_OPTIONS -O2)

set(libraries zone_rules regex_engine)
list(TRANSFORM libraries REPLACE .+ ${CMAKE_CURRENT_SOURCE_DIR}/transport/\\0.js)
list(TRANSFORM libraries PREPEND --js-library= OUTPUT_VARIABLE link_options)
list(APPEND link_options
    -lembind
    -Wno-version-check # of Binaryen: see docs/development.md
    -sMODULARIZE
    -sEXPORT_ES6
    -sFILESYSTEM=0
    -sAUTO_NATIVE_LIBRARIES=0 # or a first link builds OpenGL and OpenAL
    -sALLOW_MEMORY_GROWTH
    -sMAXIMUM_MEMORY=4GB
    -sSTACK_SIZE=1MB # parsers recurse to the nesting limit
    -sDYNAMIC_EXECUTION=0 # no eval, for strict CSP
    -sEMBIND_AOT # a call takes 30 ns instead of 160
    -sEXPORTED_RUNTIME_METHODS=wasmMemory)
if(TENSORNEST_PROFILE)
  list(APPEND link_options --profiling-funcs)
endif()

if(TENSORNEST_THREADS)
  set(build threaded)
  # Workers start with the module, because a browser's main thread cannot wait for one later.
  list(APPEND link_options -sPTHREAD_POOL_SIZE=Module.workerCount -Wno-pthreads-mem-growth)
else()
  set(build single)
endif()

# Of the copies of a template, the linker keeps the first. So those compiled for speed go first.
set(kernels $<FILTER:$<TARGET_OBJECTS:tensornest_core>,INCLUDE,_kernels_>)

# Node's glue has a top-level await and imports that bundlers reject, so each host gets its own.
foreach(host node web)
  add_executable(${build}-${host} ${kernels} $<TARGET_OBJECTS:tensornest_bindings>)
  target_link_libraries(${build}-${host} PRIVATE tensornest_core)
  target_link_options(${build}-${host} PRIVATE ${link_options})
  set_property(TARGET ${build}-${host} APPEND PROPERTY LINK_DEPENDS ${libraries})
endforeach()
# Both use the web link's .wasm, so Node's skips the slow optimiser. -O3 would rename the exports.
target_link_options(${build}-node PRIVATE -O1 -sENVIRONMENT=node --emit-tsd ${build}-node.d.ts)
target_link_options(${build}-web PRIVATE -O2 -sENVIRONMENT=web,worker)
if(TENSORNEST_THREADS)
  set(node_worker ${CMAKE_CURRENT_SOURCE_DIR}/transport/node_worker.js)
  # A worker takes Node 50 ms to start. The pool never waits for one, so `init` need not either.
  target_link_options(threaded-node PRIVATE --pre-js=${node_worker} -sPTHREAD_POOL_DELAY_LOAD)
  set_property(TARGET threaded-node APPEND PROPERTY LINK_DEPENDS ${node_worker})
endif()

if(NOT TENSORNEST_THREADS)
  add_executable(describe_registry describe_registry.cpp)
  set_target_properties(describe_registry PROPERTIES SUFFIX .cjs)
  target_link_libraries(describe_registry PRIVATE tensornest_core)
  target_link_options(describe_registry PRIVATE -O1 -Wno-version-check -sENVIRONMENT=node
                      -sAUTO_NATIVE_LIBRARIES=0 -sEXIT_RUNTIME)
  add_custom_command(
    TARGET describe_registry POST_BUILD
    COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:describe_registry> > registry.json
    BYPRODUCTS registry.json)
endif()
