find_package(OpenCVModules REQUIRED COMPONENTS core objdetect)

add_executable(bench_detect detect.cpp)
target_link_libraries(bench_detect
  PRIVATE haarvest_media haarvest_internal OpenCVModules::objdetect OpenCVModules::core)

add_executable(bench_fit fit.cpp)
target_link_libraries(bench_fit PRIVATE haarvest_internal)

add_executable(bench_views views.cpp)
target_link_libraries(bench_views PRIVATE haarvest_media haarvest_internal)

add_executable(bench_call call.cpp)
target_link_libraries(bench_call PRIVATE haarvest_internal)
