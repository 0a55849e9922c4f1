# What `cmake --install` adds to the targets, and the Debian package that `cpack` makes.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/haarvest TYPE INCLUDE)
configure_package_config_file(cmake/haarvest-config.cmake.in haarvest-config.cmake
  INSTALL_DESTINATION ${HAARVEST_CONFIG_FOLDER})
write_basic_package_version_file(haarvest-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/haarvest-config.cmake
  ${PROJECT_BINARY_DIR}/haarvest-config-version.cmake
  DESTINATION ${HAARVEST_CONFIG_FOLDER})
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES models/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/models)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The haarvest developers" CACHE STRING "The package's maintainer")
  set(CPACK_PACKAGE_DESCRIPTION
    "Trains and runs Viola-Jones cascades and their successors, and runs OpenCV's.
This package has the haarvest command, and the C and C++ libraries with their headers.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "opencv-data, fonts-noto-core, fonts-wqy-microhei")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libhwy-dev, libtbb-dev, libfmt-dev, libpugixml-dev, zlib1g-dev, \
libyaml-cpp-dev, libcsv-dev, libutf8proc-dev, libvips-dev, libavdevice-dev, pkgconf")
  include(CPack)
endif()
