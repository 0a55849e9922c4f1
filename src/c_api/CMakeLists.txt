set(sources c_api.cpp frames.cpp options.cpp ../base/parallel_serial.cpp)
add_compile_definitions(HAARVEST_VERSION="${PROJECT_VERSION}")

if(EMSCRIPTEN)
  # The module alone, without Emscripten's JavaScript: web/haarvest.js loads it.
  add_executable(haarvest_wasm ${sources})
  set_target_properties(haarvest_wasm PROPERTIES OUTPUT_NAME haarvest SUFFIX .wasm)
  target_link_libraries(haarvest_wasm PRIVATE haarvest_core)
  target_compile_options(haarvest_wasm PRIVATE -Oz)
  target_link_options(haarvest_wasm PRIVATE -Oz --no-entry -sSTANDALONE_WASM -sFILESYSTEM=0
    -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=1MB -sINITIAL_MEMORY=4MB -sEXPORTED_FUNCTIONS=_malloc,_free)
  return()
endif()

add_library(haarvest_c SHARED ${sources})
add_library(haarvest::c ALIAS haarvest_c)
set_target_properties(haarvest_c PROPERTIES EXPORT_NAME c SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(haarvest_c
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(haarvest_c PRIVATE haarvest_core)
if(MINGW)
  target_sources(haarvest_c PRIVATE thread_end_windows.cpp)
  target_link_options(haarvest_c PRIVATE -static)  # The DLL then needs only Windows' own.
elseif(APPLE)
  target_link_options(haarvest_c PRIVATE LINKER:-exported_symbol,_haarvest_*)
else()
  target_link_options(haarvest_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

install(TARGETS haarvest_c EXPORT haarvest_c)
install(EXPORT haarvest_c NAMESPACE haarvest:: FILE haarvest-c-targets.cmake
  DESTINATION ${HAARVEST_CONFIG_FOLDER})
install(FILES ${PROJECT_SOURCE_DIR}/include/haarvest/c_api.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/haarvest)
