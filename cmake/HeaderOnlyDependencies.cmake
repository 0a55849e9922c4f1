# For HAARVEST_C_ONLY. The headers of Highway, fmt and nlohmann-json are enough for the core, so a
# cross build can take them from this machine and needs no library built for its target.

# Only their own folders are shown to the compiler, which must not see this machine's C library.
set(headers ${PROJECT_BINARY_DIR}/dependencies)
file(MAKE_DIRECTORY ${headers})
function(header_only_library target folder header)
  find_path(HAARVEST_${folder}_HEADERS ${folder}/${header} HINTS ${HAARVEST_HEADER_FOLDERS}
    PATHS /usr/local/include /usr/include
    NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "The folder that holds ${folder}/")
  file(CREATE_LINK ${HAARVEST_${folder}_HEADERS}/${folder} ${headers}/${folder} SYMBOLIC)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${headers})
  target_compile_definitions(${target} INTERFACE ${ARGN})
endfunction()

# No message has a number in a locale's form, so fmt can leave std::locale out.
header_only_library(fmt::fmt fmt core.h FMT_HEADER_ONLY "FMT_STATIC_THOUSANDS_SEPARATOR=','")
header_only_library(nlohmann_json::nlohmann_json nlohmann json.hpp JSON_NO_IO)
# Choosing an instruction set at run time needs Highway's library, so the compiler's flags choose.
header_only_library(hwy::hwy hwy highway.h HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES)
