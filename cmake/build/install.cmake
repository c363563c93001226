# The install rules and the release archive. Nothing that is installed holds an absolute path to the
# installation, so it can be moved.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/gpuharness")
install(TARGETS gpuharness gpuharness_cli EXPORT gpuharness)
install(TARGETS gpuharness_probe gpuharness_capsule_runner gpuharness_injection gpuharness_preload
  LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(EXPORT gpuharness NAMESPACE gpuharness:: FILE gpuharness_targets.cmake
  DESTINATION "${package_dir}")
install(DIRECTORY cmake/ DESTINATION "${package_dir}" PATTERN build EXCLUDE)
install(FILES LICENSE docs/result.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/gpuharness")
# The manual keeps its layout, so that its links work.
set(manual_dir "${CMAKE_INSTALL_DATADIR}/doc/gpuharness")
install(FILES README.md LICENSE DESTINATION "${manual_dir}")
install(FILES examples/README.md DESTINATION "${manual_dir}/examples")
install(FILES examples/include/block_pool.hpp DESTINATION "${manual_dir}/examples/include")
install(DIRECTORY examples/ci examples/scale DESTINATION "${manual_dir}/examples"
  USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs DESTINATION "${manual_dir}")

# The installed CMake commands check DEFAULTS against the settings table, without having its source.
_gpuharness_settings_table(settings_table)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/package/settings_table.txt"
  CONTENT "@settings_table@" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/settings_table.txt"
  DESTINATION "${package_dir}/detail")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/gpuharnessConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/gpuharnessConfigVersion.cmake"
  cmake/build/gpuharnessConfig.cmake DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "gpuharness-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
