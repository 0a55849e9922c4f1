function(haarvest_library name alias)
  add_library(${name} STATIC ${ARGN})
  add_library(haarvest::${alias} ALIAS ${name})
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_include_directories(${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE fmt::fmt)
endfunction()

set(face_model ${PROJECT_SOURCE_DIR}/models/face.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${face_model})
file(READ ${face_model} FACE_JSON)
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
  detect/opencv_grouping.cpp
  detect/program.cpp
  detect/pyramid.cpp
  detect/scanner.cpp
  detect/strip_kernel.cpp
  evaluate/evaluate.cpp
  evaluate/matching.cpp
  feature/window_sums.cpp
  image/crops.cpp
  image/degrade.cpp
  image/image.cpp
  image/integral.cpp
  image/resize.cpp
  image/resize_kernel.cpp
  image/warp.cpp
  model/cascade.cpp
  model/judge.cpp
  model/routes.cpp
  model_io/cascade_files.cpp
  model_io/cascade_json.cpp
  model_io/opencv_read.cpp
  model_io/opencv_write.cpp
  scene/scene.cpp)
target_link_libraries(haarvest_detect
  PRIVATE hwy::hwy nlohmann_json::nlohmann_json pugixml::pugixml TBB::tbb ZLIB::ZLIB)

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
  PRIVATE hwy::hwy nlohmann_json::nlohmann_json pugixml::pugixml ${CSV_LIBRARY})

if(HAARVEST_MEDIA)
  find_package(OpenCVModules REQUIRED COMPONENTS core imgproc imgcodecs)
  haarvest_library(haarvest_media media
    media/draw.cpp
    media/picture_files.cpp
    report/chart.cpp
    report/classifier_report.cpp
    report/detection_report.cpp
    report/html.cpp)
  target_link_libraries(haarvest_media
    PUBLIC haarvest
    PRIVATE OpenCVModules::imgcodecs OpenCVModules::imgproc OpenCVModules::core)
endif()

# For the command line, tests and benchmarks, which also see the headers in src/.
add_library(haarvest_internal INTERFACE)
target_include_directories(haarvest_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(haarvest_internal INTERFACE haarvest fmt::fmt pugixml::pugixml)
