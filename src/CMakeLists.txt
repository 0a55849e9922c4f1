function(haarvest_library name alias)
  add_library(${name} STATIC ${ARGN})
  add_library(haarvest::${alias} ALIAS ${name})
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_include_directories(${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${alias})
  install(TARGETS ${name} EXPORT ${name})
  install(EXPORT ${name} NAMESPACE haarvest:: FILE haarvest-${alias}-targets.cmake
    DESTINATION ${HAARVEST_CONFIG_FOLDER})
endfunction()

macro(read_built_in variable path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
  file(READ ${PROJECT_SOURCE_DIR}/${path} ${variable})
endmacro()
read_built_in(FACE_JSON models/face.json)
read_built_in(RUNTIME_HEADER src/export_c/runtime/detector.h)
read_built_in(RUNTIME_SOURCE src/export_c/runtime/detector.c)
configure_file(${PROJECT_SOURCE_DIR}/cmake/built_in.cpp.in built_in.cpp @ONLY)

# Loading and running cascades: no training, and no OpenCV.
haarvest_library(haarvest_detect detect
  ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp
  base/bytes.cpp
  base/errors.cpp
  base/files.cpp
  base/json.cpp
  base/parallel.cpp
  base/text.cpp
  base/xml.cpp
  detect/detector.cpp
  detect/merge.cpp
  detect/merge_views.cpp
  detect/opencv_grouping.cpp
  detect/program.cpp
  detect/pyramid.cpp
  detect/scanner.cpp
  detect/search.cpp
  detect/strip_kernel.cpp
  evaluate/evaluate.cpp
  evaluate/matching.cpp
  export_c/export_c.cpp
  export_c/integer_model.cpp
  feature/window_sums.cpp
  image/crops.cpp
  image/degrade.cpp
  image/equalize.cpp
  image/gray.cpp
  image/image.cpp
  image/integral.cpp
  image/resize.cpp
  image/resize_kernel.cpp
  image/turned_box.cpp
  image/warp.cpp
  model/cascade.cpp
  model/judge.cpp
  model/mirror.cpp
  model/routes.cpp
  model_io/cascade_files.cpp
  model_io/cascade_json.cpp
  model_io/opencv_read.cpp
  model_io/opencv_write.cpp
  scene/scene.cpp)
target_link_libraries(haarvest_detect
  PRIVATE hwy::hwy $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> pugixml::pugixml TBB::tbb ZLIB::ZLIB)

if(HAARVEST_FUZZ)
  # These make the unrolled kernel take ten times as long to compile. The address sanitizer still
  # checks each of its loads and stores.
  set_source_files_properties(detect/strip_kernel.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=alignment,fuzzer-no-link,null,object-size,pointer-overflow)
endif()

# Boosting, training and data sets: still no OpenCV.
haarvest_library(haarvest haarvest
  boost/algorithms.cpp
  boost/bins_learner.cpp
  boost/booster.cpp
  boost/feature_source.cpp
  boost/learners.cpp
  boost/levels.cpp
  boost/levels_kernel.cpp
  boost/partitions.cpp
  boost/search.cpp
  boost/splits.cpp
  boost/tree_learner.cpp
  boost/wald.cpp
  boost/weak_models.cpp
  boost/workbench.cpp
  classify/fit.cpp
  classify/fit_plan.cpp
  classify/predict.cpp
  classify/runner.cpp
  classify/wald_trainer.cpp
  dataset/annotation_xml.cpp
  dataset/annotations.cpp
  dataset/cells.cpp
  dataset/coco.cpp
  dataset/idx.cpp
  dataset/info_file.cpp
  dataset/labelled.cpp
  dataset/labelled_table.cpp
  dataset/paths.cpp
  dataset/table.cpp
  dataset/vec_file.cpp
  dataset/yolo.cpp
  feature/gabor.cpp
  feature/image_features.cpp
  feature/pool.cpp
  feature/table_kernels.cpp
  feature/window_source.cpp
  feature/window_table.cpp
  model/class_layout.cpp
  model/classifier.cpp
  model/provenance.cpp
  model_io/classifier_json.cpp
  model_io/stage_folder.cpp
  train/advice.cpp
  train/backgrounds.cpp
  train/check.cpp
  train/convert.cpp
  train/cut_rules.cpp
  train/default_threshold.cpp
  train/miner.cpp
  train/patch.cpp
  train/positives.cpp
  train/recalibrate.cpp
  train/samples.cpp
  train/sequence.cpp
  train/session.cpp
  train/settings.cpp
  train/state.cpp
  train/synthesis.cpp
  train/train.cpp
  train/viola_jones.cpp
  train/watch.cpp
  train/working_set.cpp)
target_link_libraries(haarvest
  PUBLIC haarvest_detect
  PRIVATE hwy::hwy $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> pugixml::pugixml haarvest::csv)

if(HAARVEST_MEDIA)
  find_package(OpenCVModules REQUIRED COMPONENTS core imgproc imgcodecs video videoio
    OPTIONAL_COMPONENTS features)
  haarvest_library(haarvest_media media
    media/draw.cpp
    media/marks.cpp
    media/picture_files.cpp
    report/chart.cpp
    report/classifier_report.cpp
    report/detection_report.cpp
    report/html.cpp)
  target_link_libraries(haarvest_media
    PUBLIC haarvest
    PRIVATE OpenCVModules::imgcodecs OpenCVModules::imgproc OpenCVModules::core)

  # Apart, because these OpenCV modules are slow to load.
  haarvest_library(haarvest_video video
    media/frame_sources.cpp
    media/video_reader.cpp
    media/video_writer.cpp
    track/follower.cpp
    track/scene_cut.cpp
    track/tracker.cpp)
  target_link_libraries(haarvest_video
    PUBLIC haarvest_media
    PRIVATE OpenCVModules::video OpenCVModules::videoio OpenCVModules::imgproc OpenCVModules::core
      Threads::Threads)
  if(OpenCVModules_features_FOUND)  # Where OpenCV 5 keeps its corner finder.
    target_link_libraries(haarvest_video PRIVATE OpenCVModules::features)
  endif()
endif()

# For the command line, tests and benchmarks, which also see the headers in src/.
add_library(haarvest_internal INTERFACE)
target_include_directories(haarvest_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(haarvest_internal INTERFACE haarvest fmt::fmt pugixml::pugixml)
