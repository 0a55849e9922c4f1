execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

add_compile_options(-Wno-shadow)  # For nanobind's own sources.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS
  binding/binding.cpp
  binding/boosting.cpp
  binding/detection.cpp
  binding/gil.cpp
  binding/jobs.cpp
  binding/pictures.cpp
  binding/sets.cpp
  binding/tracking.cpp
  binding/training.cpp
  binding/video.cpp)
target_compile_definitions(_core PRIVATE HAARVEST_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE haarvest_shared)
optimise_less(_core .)
add_dependencies(_core haarvest_cli)

set(into_package COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core haarvest_cli haarvest_shared haarvest_video_module DESTINATION haarvest ${into_package})
install(DIRECTORY haarvest DESTINATION . ${into_package} PATTERN __pycache__ EXCLUDE)
install(FILES _haarvest_command.py DESTINATION . ${into_package})

# OpenCV's stock cascades go into the package, as they did into cv2.
find_path(HAARVEST_STOCK_CASCADES haarcascades/haarcascade_frontalface_default.xml
  PATH_SUFFIXES share/opencv5 share/opencv4 DOC "The folder that holds OpenCV's haarcascades/")
find_file(HAARVEST_STOCK_LICENCE copyright PATHS ${HAARVEST_STOCK_CASCADES}/../doc/opencv-data
  NO_DEFAULT_PATH DOC "The licence of OpenCV's stock cascades, beside what each of them states")
if(NOT HAARVEST_STOCK_CASCADES)
  message(STATUS "OpenCV's stock cascades are not found, so the Python package goes without them")
elseif(HAARVEST_STOCK_LICENCE)
  install(FILES ${HAARVEST_STOCK_LICENCE} DESTINATION haarvest/data RENAME LICENSE ${into_package})
endif()
file(GLOB stock ${HAARVEST_STOCK_CASCADES}/haarcascades/*.xml ${HAARVEST_STOCK_CASCADES}/lbpcascades/*.xml)
install(FILES ${stock} DESTINATION haarvest/data ${into_package})
# OpenCV renamed this one, and scripts have either name.
file(GLOB plates ${HAARVEST_STOCK_CASCADES}/haarcascades/haarcascade_licen?e_plate_rus_16stages.xml)
foreach(plate IN LISTS plates)
  foreach(spelling licence license)
    install(FILES ${plate} DESTINATION haarvest/data RENAME haarcascade_${spelling}_plate_rus_16stages.xml
      ${into_package})
  endforeach()
endforeach()

if(HAARVEST_TESTS)
  # The package is laid out in the build folder just as pip would install it.
  add_test(NAME Python.LaysOutThePackage COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR}
    --component python --prefix ${PROJECT_BINARY_DIR}/package)
  set_tests_properties(Python.LaysOutThePackage PROPERTIES FIXTURES_SETUP package)
  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/python/test_*.py)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${test})
    set_tests_properties(Python.${name} PROPERTIES FIXTURES_REQUIRED package TIMEOUT 900
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/package;HAARVEST_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  endforeach()
endif()
