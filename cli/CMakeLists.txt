add_executable(haarvest_cli
  check.cpp
  command.cpp
  console.cpp
  convert.cpp
  counting_arguments.cpp
  createsamples.cpp
  data_arguments.cpp
  detect.cpp
  detection_output.cpp
  eval.cpp
  eval_output.cpp
  fit.cpp
  label.cpp
  main.cpp
  models.cpp
  output.cpp
  practice.cpp
  predict.cpp
  redact.cpp
  sample_files.cpp
  samples.cpp
  shared_options.cpp
  track.cpp
  track_output.cpp
  train.cpp
  traincascade.cpp
  training_view.cpp
  $<TARGET_OBJECTS:synthetic>)
target_compile_definitions(haarvest_cli PRIVATE HAARVEST_VERSION="${PROJECT_VERSION}")
optimise_less(haarvest_cli .)
set_target_properties(haarvest_cli PROPERTIES OUTPUT_NAME haarvest)
target_link_libraries(haarvest_cli PRIVATE haarvest_shared haarvest::csv CLI11::CLI11)
add_dependencies(haarvest_cli haarvest_video_module)
install(TARGETS haarvest_cli)
