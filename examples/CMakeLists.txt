# These see the public headers only, and check their own results.
foreach(name custom_features custom_learner custom_samples)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE haarvest::haarvest)
  add_test(NAME example.${name} COMMAND ${name})
endforeach()

if(HAARVEST_MEDIA)
  add_executable(detect_faces detect_faces.cpp)
  target_link_libraries(detect_faces PRIVATE haarvest::media)
endif()
