# Reading a model's JSON, detecting and tracking. It opens no file and starts no thread, and its
# objects go into both haarvest::detect and the C interface. Emscripten 3.1.6 must compile it, so it
# does without std::ranges.
add_library(haarvest_core OBJECT
  base/addresses.cpp
  base/base64.cpp
  base/errors.cpp
  base/json.cpp
  base/text.cpp
  channels/cell_pixels.cpp
  channels/cut.cpp
  channels/planes.cpp
  channels/planes_kernel.cpp
  channels/sample_batch.cpp
  channels/trees.cpp
  deep/backbone.cpp
  deep/kernels.cpp
  deep/network.cpp
  deep/plain_kernels.cpp
  detect/calibration.cpp
  detect/detector.cpp
  detect/legend.cpp
  detect/merge.cpp
  detect/opinions.cpp
  detect/options.cpp
  detect/search.cpp
  detect/size_prior.cpp
  detect/sizes.cpp
  image/equalize.cpp
  image/gray.cpp
  image/image.cpp
  image/integral.cpp
  image/octaves.cpp
  image/resize.cpp
  image/resize_kernel.cpp
  image/subpixels.cpp
  image/turned_box.cpp
  image/warp.cpp
  image/warp_kernel.cpp
  model/cascade.cpp
  model/describe.cpp
  model_io/branches_json.cpp
  model_io/cascade_json.cpp
  model_io/deep_json.cpp
  opencv/grouping.cpp
  opencv/multi_scale.cpp
  opencv/pyramid.cpp
  options/option.cpp
  propose/channels/cascade.cpp
  propose/channels/pyramid.cpp
  propose/channels/scan.cpp
  propose/channels/scan_kernel.cpp
  propose/deep/proposer.cpp
  propose/deep/pyramid.cpp
  propose/integral/cascade.cpp
  propose/integral/coarse_to_fine.cpp
  propose/integral/describe.cpp
  propose/integral/haar/haar.cpp
  propose/integral/haar/operation.cpp
  propose/integral/lbp/lbp.cpp
  propose/integral/merge.cpp
  propose/integral/packed_kernel.cpp
  propose/integral/program.cpp
  propose/integral/pyramid.cpp
  propose/integral/reference_evaluator.cpp
  propose/integral/routes.cpp
  propose/integral/scan.cpp
  propose/integral/scanner.cpp
  propose/integral/stages_json.cpp
  propose/integral/strip_kernel.cpp
  propose/integral/validate.cpp
  propose/integral/window_sums.cpp
  propose/proposer.cpp
  refine/deep_refiner.cpp
  refine/tree_heads.cpp
  track/appearance.cpp
  track/assignment.cpp
  track/change_watch.cpp
  track/corners.cpp
  track/dissolve.cpp
  track/flow_kernels.cpp
  track/follower.cpp
  track/kalman.cpp
  track/matching.cpp
  track/optical_flow.cpp
  track/options.cpp
  track/path.cpp
  track/pose.cpp
  track/scene_cut.cpp
  track/searcher.cpp
  track/tally.cpp
  track/track.cpp
  track/tracker.cpp)
target_include_directories(haarvest_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(haarvest_core PUBLIC fmt::fmt PRIVATE hwy::hwy nlohmann_json::nlohmann_json)
if(EMSCRIPTEN)  # A page must download the module, so all but the work on pixels is compiled for size.
  get_target_property(cold haarvest_core SOURCES)
  list(FILTER cold EXCLUDE REGEX
    "^(channels|deep|image|refine)/|kernel|merge|scan|coarse|sums|(channels|deep)/pyramid|deep/proposer|change_watch|corners|flow")
  set_source_files_properties(${cold} PROPERTIES COMPILE_OPTIONS -Oz)
endif()

if(HAARVEST_FUZZ)
  # These make the unrolled kernel take ten times as long to compile. The address sanitizer still
  # checks each of its loads and stores.
  set_source_files_properties(propose/integral/packed_kernel.cpp propose/integral/strip_kernel.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=alignment,fuzzer-no-link,null,object-size,pointer-overflow)
endif()

add_subdirectory(c_api)
if(HAARVEST_C_ONLY)
  return()
endif()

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
read_built_in(FACE_ANY_POSE_JSON models/face-any-pose.json)
file(GLOB_RECURSE runtime_paths CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/export_c/runtime
  export_c/runtime/*.c export_c/runtime/*.h)
foreach(path IN LISTS runtime_paths)
  read_built_in(text src/export_c/runtime/${path})
  string(APPEND RUNTIME_FILES "      {\"${path}\", R\"text(${text})text\"},\n")
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/cmake/built_in.cpp.in built_in.cpp @ONLY)

# The core with threads, files, XML, scoring and the C export: no training.
haarvest_library(haarvest_detect detect
  $<TARGET_OBJECTS:haarvest_core>
  ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp
  base/bytes.cpp
  base/files.cpp
  base/name_key.cpp
  base/outputs.cpp
  base/parallel.cpp
  base/processor_quota.cpp
  base/system_calls_$<IF:$<BOOL:${WIN32}>,windows,posix>.cpp
  base/xml.cpp
  evaluate/causes.cpp
  evaluate/class_matching.cpp
  evaluate/coco_precision.cpp
  evaluate/diagnosis.cpp
  evaluate/error_costs.cpp
  evaluate/evaluate.cpp
  evaluate/figures.cpp
  evaluate/label_errors.cpp
  evaluate/matching.cpp
  evaluate/scoring.cpp
  export_c/channel_tables.cpp
  export_c/export_c.cpp
  export_c/flash.cpp
  export_c/integer_model.cpp
  export_c/integral_tables.cpp
  export_c/packed_leaves.cpp
  image/crops.cpp
  image/degrade.cpp
  image/depth.cpp
  model_io/cascade_files.cpp
  opencv/xml_read.cpp
  opencv/xml_write.cpp
  opencv/yaml_storage.cpp
  scene/frame_names.cpp
  scene/scene.cpp
  track/count.cpp
  track/hiding.cpp
  track/redactor.cpp
  track/trail.cpp
  track/turn_search.cpp
  track/zones.cpp)
target_link_libraries(haarvest_detect
  PRIVATE hwy::hwy $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> pugixml::pugixml TBB::tbb
    yaml-cpp::yaml-cpp ZLIB::ZLIB haarvest::utf8proc)
optimise_less(haarvest_detect
  "^(export_c|opencv|model_io|scene)/" "/(causes|count|diagnosis|files|label_errors|name_key|outputs|xml|zones)\\.")

include(Backbone)
write_backbone_source(${CMAKE_CURRENT_BINARY_DIR}/pretrained_tensors.cpp)

# Boosting, training and data sets.
haarvest_library(haarvest haarvest
  ${CMAKE_CURRENT_BINARY_DIR}/pretrained_tensors.cpp
  base/file_lock.cpp
  boost/algorithms.cpp
  boost/bins_learner.cpp
  boost/booster.cpp
  boost/boosting_state.cpp
  boost/feature_source.cpp
  boost/learners.cpp
  boost/losses.cpp
  boost/oblivious.cpp
  boost/options.cpp
  boost/partitions.cpp
  boost/quantize.cpp
  boost/quantize_kernel.cpp
  boost/search.cpp
  boost/splits.cpp
  boost/tree_learner.cpp
  boost/wald.cpp
  boost/weak_models.cpp
  channels/feature_pool.cpp
  channels/sample_table.cpp
  classify/fit.cpp
  classify/fit_plan.cpp
  classify/gabor.cpp
  classify/image_features.cpp
  classify/memory.cpp
  classify/options.cpp
  classify/predict.cpp
  classify/sequence_evaluator.cpp
  classify/wald_trainer.cpp
  dataset/annotations.cpp
  dataset/cells.cpp
  dataset/corrections.cpp
  dataset/description.cpp
  dataset/folders.cpp
  dataset/formats/box_table.cpp
  dataset/formats/coco.cpp
  dataset/formats/cvat.cpp
  dataset/formats/formats.cpp
  dataset/formats/imglab.cpp
  dataset/formats/info_file.cpp
  dataset/formats/json_labels.cpp
  dataset/formats/keras_yolo.cpp
  dataset/formats/kitti.cpp
  dataset/formats/label_studio.cpp
  dataset/formats/label_studio_brush.cpp
  dataset/formats/labelme.cpp
  dataset/formats/lines.cpp
  dataset/formats/pascal_text.cpp
  dataset/formats/picture_lists.cpp
  dataset/formats/shape.cpp
  dataset/formats/vec_file.cpp
  dataset/formats/via.cpp
  dataset/formats/voc.cpp
  dataset/formats/wider.cpp
  dataset/formats/yolo.cpp
  dataset/idx.cpp
  dataset/label_search.cpp
  dataset/labelled.cpp
  dataset/labelled_table.cpp
  dataset/listings.cpp
  dataset/picture_finder.cpp
  dataset/placing.cpp
  dataset/precedence.cpp
  dataset/results.cpp
  dataset/set_config.cpp
  dataset/split_names.cpp
  dataset/splits.cpp
  dataset/store/journal.cpp
  dataset/store/renaming.cpp
  dataset/store/sheet.cpp
  dataset/store/store_file.cpp
  dataset/store/stores.cpp
  dataset/table.cpp
  dataset/writers.cpp
  frontend/catalogue.cpp
  model/class_layout.cpp
  model/classifier.cpp
  model/provenance.cpp
  model_io/classifier_json.cpp
  opencv/stage_folder.cpp
  options/spelling.cpp
  propose/integral/haar/options.cpp
  propose/integral/haar/source.cpp
  propose/integral/haar/table_kernels.cpp
  propose/integral/lbp/source.cpp
  propose/integral/lbp/table_kernel.cpp
  propose/integral/pool.cpp
  propose/integral/table_evaluator.cpp
  propose/integral/table_kernel.cpp
  propose/integral/window_source.cpp
  propose/integral/window_table.cpp
  train/channels/augment.cpp
  train/channels/branch_data.cpp
  train/channels/examples.cpp
  train/channels/flash_budget.cpp
  train/channels/grouping.cpp
  train/channels/outline.cpp
  train/channels/positive_windows.cpp
  train/channels/proposer_trainer.cpp
  train/channels/pruning.cpp
  train/channels/recipe.cpp
  train/channels/refiner_trainer.cpp
  train/channels/schedule.cpp
  train/channels/symmetry.cpp
  train/channels/train.cpp
  train/channels/tree_trainer.cpp
  train/channels/window_miner.cpp
  train/check.cpp
  train/checkpoint.cpp
  train/corpus/corpus.cpp
  train/corpus/holding_out.cpp
  train/corpus/spill.cpp
  train/deep/backpropagation.cpp
  train/deep/float_kernels.cpp
  train/deep/head_trainer.cpp
  train/deep/optimizer.cpp
  train/deep/plan.cpp
  train/deep/pretrained.cpp
  train/deep/proposer_trainer.cpp
  train/deep/refiner_trainer.cpp
  train/deep/views.cpp
  train/integral/advice.cpp
  train/integral/assessment.cpp
  train/integral/backgrounds.cpp
  train/integral/coarse_stages.cpp
  train/integral/convert.cpp
  train/integral/cut_rules.cpp
  train/integral/default_threshold.cpp
  train/integral/flash_budget.cpp
  train/integral/miner.cpp
  train/integral/plan.cpp
  train/integral/positives.cpp
  train/integral/run_log.cpp
  train/integral/sample_counts.cpp
  train/integral/sample_supply.cpp
  train/integral/samples.cpp
  train/integral/sequence.cpp
  train/integral/state.cpp
  train/integral/train.cpp
  train/integral/viola_jones.cpp
  train/integral/working_set.cpp
  train/judge/advice.cpp
  train/judge/calibration.cpp
  train/judge/measure.cpp
  train/judge/trial.cpp
  train/judge/verdict.cpp
  train/options.cpp
  train/patch.cpp
  train/plan.cpp
  train/progress_monitor.cpp
  train/recalibrate.cpp
  train/run.cpp
  train/synthesis.cpp
  train/traincascade.cpp)
target_link_libraries(haarvest
  PUBLIC haarvest_detect
  PRIVATE hwy::hwy $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> pugixml::pugixml
    yaml-cpp::yaml-cpp haarvest::csv)
optimise_less(haarvest
  "^(dataset|frontend|model_io|opencv|options)/" "/(advice|options|plan|fit_plan|flash_budget)\\."
  "/(assessment|check|checkpoint|convert|file_lock|progress_monitor|provenance|recalibrate|recipe)\\."
  "/(run|run_log|sample_counts|schedule|state|train|traincascade|verdict|class_layout|memory)\\.")

# For the tests and benchmarks, which also see the headers in src/.
add_library(haarvest_internal INTERFACE)
target_include_directories(haarvest_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(haarvest_internal INTERFACE haarvest fmt::fmt pugixml::pugixml)

add_library(synthetic STATIC synthetic/street.cpp synthetic/synthetic.cpp)
target_include_directories(synthetic PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(synthetic PUBLIC haarvest_detect)

if(HAARVEST_MEDIA)
  # A report loads nothing, so its modules become one script. Their top-level names must differ.
  read_built_in(REPORT_STYLE src/report/page/style.css)
  read_built_in(REPORT_PANELS src/report/page/panels.html)
  foreach(name dom.js cases.js panels.js shots.js gallery.js main.js)
    read_built_in(text src/report/page/${name})
    string(REGEX REPLACE "(^|\n)import [^\n]*" "" text "${text}")
    string(APPEND REPORT_SCRIPT "${text}")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/report_files.cpp.in report_files.cpp @ONLY)
  haarvest_library(haarvest_media media
    ${CMAKE_CURRENT_BINARY_DIR}/report_files.cpp
    base/installation.cpp
    media/bmp.cpp
    media/cutting.cpp
    media/decoding.cpp
    media/draw.cpp
    media/encoding.cpp
    media/frame_chooser.cpp
    media/lettering.cpp
    media/marks.cpp
    media/painting.cpp
    media/picture_files.cpp
    media/raster.cpp
    media/vips_workers.cpp
    report/chart.cpp
    report/classifier_report.cpp
    report/detection_report.cpp
    report/embedded_pictures.cpp
    report/evaluation_tables.cpp
    report/html.cpp
    report/page_data.cpp)
  target_link_libraries(haarvest_media
    PUBLIC haarvest
    PRIVATE PkgConfig::HAARVEST_VIPS $<BUILD_INTERFACE:haarvest::stb> ${CMAKE_DL_LIBS}
      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

  foreach(name index.html style.css api.js boxes.js dom.js draft.js main.js panel.js session.js stage.js
      strip.js)
    read_built_in(text src/label/page/${name})
    string(APPEND PAGE_FILES "{\"${name}\", R\"text(${text})text\"},\n")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/page_files.cpp.in page_files.cpp @ONLY)
  add_subdirectory(web)

  # Apart, because FFmpeg's libraries are slow to load.
  haarvest_library(haarvest_video video
    media/demuxer.cpp
    media/frame_decoder.cpp
    media/frame_folder.cpp
    media/muxer.cpp
    media/sound_converter.cpp
    media/steady_clock.cpp
    media/survey.cpp
    media/video_encoder.cpp
    media/video_reader.cpp
    media/video_source.cpp
    media/video_writer.cpp)
  target_link_libraries(haarvest_video
    PUBLIC haarvest_media
    PRIVATE PkgConfig::HAARVEST_FFMPEG Threads::Threads)
  optimise_less(haarvest_video .)

  # Whole jobs and the labelling page, for the command and Python alone.
  add_library(haarvest_jobs STATIC
    ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp
    jobs/input_files.cpp
    jobs/named_models.cpp
    jobs/redact_files.cpp
    jobs/redact_regions.cpp
    jobs/run_files.cpp
    jobs/saved_labels.cpp
    jobs/train_to_file.cpp
    jobs/video_frames.cpp
    jobs/video_tools.cpp
    label/api.cpp
    label/assistant.cpp
    label/folder_watch.cpp
    label/learning_curve.cpp
    label/server.cpp
    label/session.cpp
    label/store.cpp
    label/store_writer.cpp
    label/strip.cpp
    web/export_web.cpp)
  target_compile_definitions(haarvest_jobs PRIVATE
    HAARVEST_VIDEO_MODULE="libhaarvest_video_module${CMAKE_SHARED_MODULE_SUFFIX}")
  target_link_libraries(haarvest_jobs
    PUBLIC haarvest_media haarvest_internal nlohmann_json::nlohmann_json
    PRIVATE haarvest_web ${httplib_target} Threads::Threads)
  optimise_less(haarvest_jobs .)

  # The one copy that the command and Python share, made of the same objects. Its ABI is private.
  add_library(haarvest_shared SHARED)
  foreach(part haarvest_core haarvest_detect haarvest haarvest_media haarvest_jobs haarvest_web)
    target_sources(haarvest_shared PRIVATE $<TARGET_OBJECTS:${part}>)
  endforeach()
  target_include_directories(haarvest_shared PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(haarvest_shared PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE haarvest_jobs)
  if(NOT APPLE)  # It starts sooner, and other modules' templates stay apart from ours.
    target_link_options(haarvest_shared PRIVATE
      LINKER:-Bsymbolic-functions,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/shared.map)
  endif()

  add_library(haarvest_video_module MODULE jobs/video_module.cpp $<TARGET_OBJECTS:haarvest_video>)
  target_link_libraries(haarvest_video_module PRIVATE haarvest_shared PkgConfig::HAARVEST_FFMPEG Threads::Threads)
  optimise_less(haarvest_video_module "^jobs/")
  set_target_properties(haarvest_shared haarvest_video_module PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS haarvest_shared haarvest_video_module DESTINATION ${HAARVEST_PRIVATE_FOLDER})
endif()
