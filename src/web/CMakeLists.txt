# `export --to web`, for the command line and Python. The files that it writes are compiled in.
set(files "")
if(HAARVEST_WEB)
  find_program(HAARVEST_EMCMAKE emcmake DOC "Emscripten's wrapper of CMake")
  if(NOT HAARVEST_EMCMAKE AND NOT HAARVEST_WEB STREQUAL AUTO)
    message(FATAL_ERROR "HAARVEST_WEB needs Emscripten, whose emcmake is not on the PATH.")
  elseif(NOT HAARVEST_EMCMAKE)
    message(STATUS "Emscripten is not found, so this build cannot export web pages")
  endif()
endif()
if(HAARVEST_WEB AND HAARVEST_EMCMAKE)
  # The module is built from the headers that this build has found.
  foreach(target fmt::fmt hwy::hwy nlohmann_json::nlohmann_json)
    list(APPEND headers "$<JOIN:$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>,|>")
  endforeach()
  list(JOIN headers "|" headers)
  include(ExternalProject)
  set(module_build ${PROJECT_BINARY_DIR}/wasm)
  ExternalProject_Add(haarvest_wasm SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${module_build}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
      ${HAARVEST_EMCMAKE} ${CMAKE_COMMAND} <SOURCE_DIR> -G ${CMAKE_GENERATOR} -DHAARVEST_C_ONLY=ON
      -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} -DCMAKE_UNITY_BUILD=ON
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DHAARVEST_HEADER_FOLDERS=${headers}
    LIST_SEPARATOR |
    BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR>
    BUILD_ALWAYS ON BUILD_BYPRODUCTS ${module_build}/bin/haarvest.wasm INSTALL_COMMAND "")
  set(files haarvest.d.ts haarvest.js index.html package.json page.css page.js)
  list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(APPEND files ${module_build}/bin/haarvest.wasm)
endif()

set(script ${PROJECT_SOURCE_DIR}/cmake/WebFiles.cmake)
add_custom_command(OUTPUT web_files.cpp DEPENDS ${script} ${files} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=web_files.cpp -P ${script})
add_library(haarvest_web STATIC web_files.cpp)
target_link_libraries(haarvest_web PUBLIC haarvest_internal)
if(TARGET haarvest_wasm)
  add_dependencies(haarvest_web haarvest_wasm)
endif()
