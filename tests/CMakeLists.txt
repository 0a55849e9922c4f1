set(need REQUIRED)
if(HAARVEST_TESTS STREQUAL AUTO)
  set(need QUIET)
endif()
find_package(GTest ${need})
find_package(rapidcheck ${need})
if(HAARVEST_MEDIA)
  find_package(OpenCVModules ${need} COMPONENTS core imgproc imgcodecs objdetect)
endif()
if(NOT TARGET GTest::gmock_main OR NOT rapidcheck_FOUND OR (HAARVEST_MEDIA AND NOT OpenCVModules_FOUND))
  message(STATUS "Most tests are left out, since they need GoogleTest, RapidCheck and OpenCV")
  return()
endif()
include(GoogleTest)

if(HAARVEST_MEDIA)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
else()
  # Those that need neither libvips nor OpenCV, and so run in a cross build.
  set(sources diagnosis_test.cpp evaluate_test.cpp feature_test.cpp flow_test.cpp pixel_kernels_test.cpp scan_test.cpp views_test.cpp
    channel_kernels_test.cpp channel_model_test.cpp deep_kernels_test.cpp pyramid_test.cpp support/channels.cpp
    support/support.cpp)
endif()
add_executable(haarvest_tests ${sources})
target_compile_options(haarvest_tests PRIVATE -O0)  # The work is in the libraries.
target_compile_definitions(haarvest_tests PRIVATE HAARVEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(HAARVEST_MEDIA)
  add_dependencies(haarvest_tests haarvest_cli)
  target_compile_definitions(haarvest_tests PRIVATE HAARVEST_PROGRAM="$<TARGET_FILE:haarvest_cli>")
  target_link_libraries(haarvest_tests PRIVATE haarvest_jobs haarvest_video
    OpenCVModules::objdetect OpenCVModules::imgcodecs OpenCVModules::imgproc OpenCVModules::core)
endif()
target_link_libraries(haarvest_tests PRIVATE
  haarvest_internal synthetic GTest::gmock_main rapidcheck hwy::hwy)
gtest_discover_tests(haarvest_tests DISCOVERY_TIMEOUT 60
  PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 900)

add_executable(shared_model_test shared_model.cpp)
target_link_libraries(shared_model_test PRIVATE haarvest::detect synthetic)
add_test(NAME Detector.EightThreadsShareOneModel COMMAND shared_model_test)

# It links only with HAARVEST_FUZZ, but the linter needs its flags in any build.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/readers.cpp support/channels.cpp support/support.cpp)
target_compile_definitions(fuzz_readers PRIVATE HAARVEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(fuzz_readers PRIVATE .)
target_link_libraries(fuzz_readers PRIVATE haarvest_internal synthetic GTest::gmock rapidcheck hwy::hwy)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)

add_executable(print_boxes arm/print_boxes.cpp)
target_link_libraries(print_boxes PRIVATE haarvest_internal synthetic)
add_executable(print_models EXCLUDE_FROM_ALL avx512/print_models.cpp)
target_link_libraries(print_models PRIVATE haarvest_internal synthetic hwy::hwy)

# Never built here: they are listed so that the linter knows their flags.
add_library(packaging_trial OBJECT EXCLUDE_FROM_ALL
  packaging/project/find_disc.cpp packaging/project/train_disc.cpp)
target_link_libraries(packaging_trial PRIVATE haarvest::haarvest)
set_target_properties(packaging_trial PROPERTIES UNITY_BUILD OFF)
