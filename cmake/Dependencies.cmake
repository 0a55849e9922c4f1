# Finds every library that the chosen parts need, and names all that are missing in one message.

set(missing "")

macro(need_package name)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    list(APPEND missing ${name})
  endif()
endmacro()

# Makes PkgConfig::HAARVEST_<name>.
macro(need_modules name)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(HAARVEST_${name} QUIET IMPORTED_TARGET GLOBAL ${ARGN})
  endif()
  if(NOT HAARVEST_${name}_FOUND)
    list(APPEND missing ${ARGN})
  endif()
endmacro()

# Makes haarvest::<name>, for a library that may come without any description of itself.
macro(need_files name header)
  cmake_parse_arguments(need "" LIBRARY "" ${ARGN})
  add_library(haarvest::${name} INTERFACE IMPORTED GLOBAL)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  target_include_directories(haarvest::${name} INTERFACE ${${name}_INCLUDE_DIR})
  if(need_LIBRARY)
    find_library(${name}_LIBRARY ${need_LIBRARY})
    target_link_libraries(haarvest::${name} INTERFACE ${${name}_LIBRARY})
  endif()
  if(NOT ${name}_INCLUDE_DIR OR (need_LIBRARY AND NOT ${name}_LIBRARY))
    list(APPEND missing lib${name})
  endif()
endmacro()

foreach(library Threads fmt hwy nlohmann_json pugixml TBB yaml-cpp ZLIB)
  need_package(${library})
endforeach()
need_files(csv csv.h LIBRARY csv)
need_files(utf8proc utf8proc.h LIBRARY utf8proc)

if(HAARVEST_MEDIA)
  need_package(CLI11)
  need_package(PkgConfig)
  need_modules(VIPS vips>=8.14 libtiff-4 fontconfig)
  need_modules(FFMPEG libavdevice libavformat>=59.27 libavcodec libswresample libswscale libavutil)
  need_files(stb stb_image.h)

  # cpp-httplib comes as a library with a .pc file, with a CMake package, or as one header.
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(HAARVEST_HTTPLIB QUIET IMPORTED_TARGET GLOBAL cpp-httplib)
  endif()
  if(HAARVEST_HTTPLIB_FOUND)
    set(httplib_target PkgConfig::HAARVEST_HTTPLIB)
  else()
    find_package(httplib QUIET CONFIG)
    set(httplib_target httplib::httplib)
  endif()
  if(NOT TARGET ${httplib_target})
    need_files(httplib httplib.h)
    set(httplib_target haarvest::httplib)
  endif()
endif()

if(HAARVEST_PYTHON)
  # pip asks for the stable ABI where Python has it. Other builds take it if CMake knows it.
  set(stable_abi ${SKBUILD_SABI_COMPONENT})
  if(NOT SKBUILD AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.26)
    set(stable_abi OPTIONAL_COMPONENTS Development.SABIModule)
  endif()
  need_package(Python 3.10 COMPONENTS Interpreter Development.Module ${stable_abi})
  list(TRANSFORM missing REPLACE "^Python$" "Python's headers")
endif()

if(missing)
  list(JOIN missing ", " missing)
  file(STRINGS ${PROJECT_SOURCE_DIR}/packaging/debian-packages.txt packages)
  if(HAARVEST_PYTHON)
    list(APPEND packages python3-dev)
  endif()
  list(JOIN packages " " packages)
  message(FATAL_ERROR "haarvest needs ${missing}. On Debian, this installs all that it needs:\n"
    "  sudo apt install ${packages}\n"
    "For other systems, see docs/installing.md.")
endif()

if(NOT TARGET yaml-cpp::yaml-cpp)  # Its name since 0.8.
  add_library(yaml-cpp::yaml-cpp INTERFACE IMPORTED)
  target_link_libraries(yaml-cpp::yaml-cpp INTERFACE yaml-cpp)
endif()
