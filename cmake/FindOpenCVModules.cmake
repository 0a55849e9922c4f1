# For the tests and benchmarks, which have OpenCV as a peer. It finds single modules, as
# OpenCVModules::<name>, since OpenCV's own package file may need every module to be installed.

find_path(OpenCVModules_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4)
foreach(module IN LISTS OpenCVModules_FIND_COMPONENTS)
  find_library(OpenCVModules_${module}_LIBRARY opencv_${module})
  set(OpenCVModules_${module}_FOUND FALSE)
  if(OpenCVModules_${module}_LIBRARY AND EXISTS "${OpenCVModules_INCLUDE_DIR}/opencv2/${module}.hpp")
    set(OpenCVModules_${module}_FOUND TRUE)
  endif()
  if(OpenCVModules_${module}_FOUND AND NOT TARGET OpenCVModules::${module})
    add_library(OpenCVModules::${module} UNKNOWN IMPORTED)
    set_target_properties(OpenCVModules::${module} PROPERTIES
      IMPORTED_LOCATION "${OpenCVModules_${module}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${OpenCVModules_INCLUDE_DIR}")
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenCVModules REQUIRED_VARS OpenCVModules_INCLUDE_DIR HANDLE_COMPONENTS)
