find_package(CLI11 REQUIRED)

add_library(haarvest_commands OBJECT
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
  input_files.cpp
  label.cpp
  main.cpp
  models.cpp
  output.cpp
  predict.cpp
  redact.cpp redact_regions.cpp
  run_files.cpp
  sample_files.cpp
  samples.cpp
  saved_labels.cpp
  shared_options.cpp
  track.cpp
  track_output.cpp
  train.cpp
  traincascade.cpp
  training_view.cpp
  video.cpp
  video_frames.cpp)
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS HAARVEST_VERSION="${PROJECT_VERSION}")
# Parsing and printing gain nothing from more optimisation, and compile much faster without it.
target_compile_options(haarvest_commands PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(haarvest_commands PUBLIC haarvest_label haarvest_web PRIVATE CLI11::CLI11)

# See video.h. The second program lies at the same place from the first, built or installed.
set(video_folder ../libexec/haarvest)
add_executable(haarvest_cli video_handover.cpp)
set_target_properties(haarvest_cli PROPERTIES OUTPUT_NAME haarvest)
target_compile_definitions(haarvest_cli PRIVATE HAARVEST_VIDEO_PROGRAM="${video_folder}/haarvest-video")
target_link_libraries(haarvest_cli PRIVATE haarvest_commands)
add_dependencies(haarvest_cli haarvest_video_cli)

add_executable(haarvest_video_cli video_tools.cpp)
set_target_properties(haarvest_video_cli PROPERTIES OUTPUT_NAME haarvest-video
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${video_folder})
target_link_libraries(haarvest_video_cli PRIVATE haarvest_commands haarvest_video)

install(TARGETS haarvest_cli)
cmake_path(SET video_destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/${video_folder})
install(TARGETS haarvest_video_cli DESTINATION ${video_destination})
