find_package(CLI11 REQUIRED)

add_executable(haarvest_cli
  check.cpp
  command.cpp
  console.cpp
  createsamples.cpp
  detect.cpp
  eval.cpp
  fit.cpp
  main.cpp
  models.cpp
  output.cpp
  predict.cpp
  run_files.cpp
  sample_files.cpp
  samples.cpp
  shared_options.cpp
  train.cpp
  traincascade.cpp
  training_view.cpp)
set_target_properties(haarvest_cli PROPERTIES OUTPUT_NAME haarvest)
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS HAARVEST_VERSION="${PROJECT_VERSION}")
# Parsing and printing gain nothing from more optimisation, and compile much faster without it.
target_compile_options(haarvest_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(haarvest_cli PRIVATE haarvest_media haarvest_internal CLI11::CLI11)
install(TARGETS haarvest_cli)
