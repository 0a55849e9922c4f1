find_package(OpenCVModules REQUIRED COMPONENTS core imgproc objdetect video)

add_executable(bench_detect detect.cpp)
target_link_libraries(bench_detect
  PRIVATE haarvest_media haarvest_internal OpenCVModules::objdetect OpenCVModules::core)

add_executable(bench_fit fit.cpp)
target_link_libraries(bench_fit PRIVATE haarvest_internal)

add_executable(bench_flow flow.cpp)
target_link_libraries(bench_flow
  PRIVATE haarvest_media haarvest_internal OpenCVModules::video OpenCVModules::imgproc OpenCVModules::core)

add_executable(bench_views views.cpp)
target_link_libraries(bench_views PRIVATE haarvest_media haarvest_internal)

add_executable(bench_call call.cpp)
target_link_libraries(bench_call PRIVATE haarvest_internal)

add_executable(bench_floor floor.cpp)
target_link_libraries(bench_floor PRIVATE haarvest_media haarvest_internal)

add_executable(bench_layers layers.cpp)
target_link_libraries(bench_layers PRIVATE haarvest_media haarvest_internal)
