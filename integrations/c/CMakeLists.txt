# Builds the libraries with Cargo, and installs them with a package for `find_package(cullet)`.
cmake_minimum_required(VERSION 3.20)
project(cullet VERSION 0.1.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CULLET_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(CULLET_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(CARGO cargo REQUIRED)
find_program(RUSTC rustc REQUIRED)

string(REGEX REPLACE "^dev$" debug folder "${CULLET_PROFILE}")
set(built "${CULLET_TARGET_DIR}/${folder}")
set(static "${CMAKE_STATIC_LIBRARY_PREFIX}cullet_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${CMAKE_SHARED_LIBRARY_PREFIX}cullet_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
if(MSVC)
    set(shared_dir "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${built}/${shared}.lib" TYPE LIB)
endif()

add_custom_target(cullet_cargo ALL
    COMMAND "${CARGO}" build --locked --profile "${CULLET_PROFILE}"
            --target-dir "${CULLET_TARGET_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

# The static library needs what Rust's own needs, which an empty crate shows.
file(TOUCH "${PROJECT_BINARY_DIR}/empty.rs")
execute_process(
    COMMAND "${RUSTC}" --crate-type staticlib --print native-static-libs
            --out-dir "${PROJECT_BINARY_DIR}" "${PROJECT_BINARY_DIR}/empty.rs"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    ERROR_VARIABLE notes COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "native-static-libs: ([^\r\n]*)" _ "${notes}")
separate_arguments(system_libraries NATIVE_COMMAND "${CMAKE_MATCH_1}")
list(FILTER system_libraries EXCLUDE REGEX "^/defaultlib")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cullet")
configure_package_config_file(cmake/cullet-config.cmake.in cullet-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir)
write_basic_package_version_file(cullet-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(FILES include/cullet.h TYPE INCLUDE)
install(FILES "${built}/${static}" TYPE LIB)
install(PROGRAMS "${built}/${shared}" DESTINATION "${shared_dir}")
install(FILES "${PROJECT_BINARY_DIR}/cullet-config.cmake"
              "${PROJECT_BINARY_DIR}/cullet-config-version.cmake" DESTINATION "${package_dir}")
