find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(OpenCVModules REQUIRED COMPONENTS core imgproc imgcodecs objdetect)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(haarvest_tests ${sources})
add_dependencies(haarvest_tests haarvest_cli)
target_compile_options(haarvest_tests PRIVATE -O0)  # The work is in the libraries.
target_compile_definitions(haarvest_tests PRIVATE
  HAARVEST_PROGRAM="$<TARGET_FILE:haarvest_cli>"
  HAARVEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(haarvest_tests PRIVATE
  haarvest_media haarvest_internal synthetic GTest::gmock_main rapidcheck hwy::hwy
  OpenCVModules::objdetect OpenCVModules::imgcodecs OpenCVModules::imgproc OpenCVModules::core)
gtest_discover_tests(haarvest_tests DISCOVERY_TIMEOUT 60
  PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 900)

add_executable(shared_model_test shared_model.cpp)
target_link_libraries(shared_model_test PRIVATE haarvest::detect synthetic)
add_test(NAME Detector.EightThreadsShareOneModel COMMAND shared_model_test)
