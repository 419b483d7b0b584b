# Builds the libraries with Cargo, as `cullet::static` and `cullet::shared`. It installs them with a
# package for `find_package(cullet)`.
cmake_minimum_required(VERSION 3.20)
project(cullet VERSION 0.1.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/rust-target.cmake)

set(CULLET_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(CULLET_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(CULLET_RUST_TARGET "" CACHE STRING "Rust's name for the target, if it cannot be worked out")
find_program(CARGO cargo REQUIRED NO_CMAKE_FIND_ROOT_PATH)
find_program(RUSTC rustc REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# Sets `out` to all that rustc prints, and `out_failed`. The folder chooses the toolchain.
function(cullet_ask_rustc out)
    execute_process(COMMAND "${RUSTC}" ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        OUTPUT_VARIABLE text ERROR_VARIABLE text RESULT_VARIABLE status
        OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(${out} "${text}" PARENT_SCOPE)
    set(${out}_failed "${status}" PARENT_SCOPE)
endfunction()

cullet_ask_rustc(host --print host-tuple)
cullet_rust_target(target "${host}")

# An empty crate shows what the files are called, and what the static library needs.
set(empty "${PROJECT_BINARY_DIR}/empty.rs")
file(TOUCH "${empty}")
set(probe --target "${target}" --crate-name cullet_c --out-dir "${PROJECT_BINARY_DIR}/probe" "${empty}")
cullet_ask_rustc(notes ${probe} --crate-type staticlib --print native-static-libs)
if(notes_failed)
    message(FATAL_ERROR "Rust cannot build for ${target}. Try `rustup target add ${target}`.\n${notes}")
endif()
string(REGEX MATCH "native-static-libs: ([^\r\n]*)" _ "${notes}")
separate_arguments(system_libraries NATIVE_COMMAND "${CMAKE_MATCH_1}")
# The compiler adds its own runtime, in the form that suits the link.
list(FILTER system_libraries EXCLUDE REGEX "^/defaultlib|^-l(c|gcc_s)$")

cullet_ask_rustc(static ${probe} --crate-type staticlib --print file-names)
cullet_ask_rustc(shared ${probe} --crate-type cdylib --print file-names)
set(import "")
set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
if(shared MATCHES "unsupported crate type")
    set(shared "")
elseif(target MATCHES "windows")
    set(import "lib${shared}.a")
    if(target MATCHES "msvc$")
        set(import "${shared}.lib")
    endif()
    set(shared_dir "${CMAKE_INSTALL_BINDIR}")
endif()

# Rust marks all that is in a static library for export.
set(link_options "")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR MINGW)
    set(link_options "LINKER:--exclude-libs,${static}")
endif()

set(built "${CULLET_TARGET_DIR}")
set(cross_options "")
if(NOT target STREQUAL host)
    string(APPEND built "/${target}")
    cullet_cross_options(cross_options "${target}")
endif()
string(REGEX REPLACE "^dev$" debug folder "${CULLET_PROFILE}")
string(APPEND built "/${folder}")
set(files ${static} ${shared} ${import})
list(TRANSFORM files PREPEND "${built}/")

# Cargo knows what is out of date.
add_custom_target(cullet_cargo ALL
    COMMAND "${CARGO}" build --locked --profile "${CULLET_PROFILE}" ${cross_options}
            --target-dir "${CULLET_TARGET_DIR}"
    BYPRODUCTS ${files}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

configure_file(cmake/cullet-targets.cmake.in cullet-targets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/cullet-targets.cmake")
cullet_add_targets("${PROJECT_SOURCE_DIR}/include" "${built}" "${built}" GLOBAL)
add_dependencies(cullet::static cullet_cargo)
install(FILES include/cullet.h TYPE INCLUDE)
install(FILES "${built}/${static}" TYPE LIB)
if(shared)
    add_dependencies(cullet::shared cullet_cargo)
    install(PROGRAMS "${built}/${shared}" DESTINATION "${shared_dir}")
endif()
if(import)
    install(FILES "${built}/${import}" TYPE LIB)
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cullet")
configure_package_config_file(cmake/cullet-config.cmake.in cullet-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir)
write_basic_package_version_file(cullet-config-version.cmake COMPATIBILITY SameMinorVersion)
foreach(name config config-version targets)
    install(FILES "${PROJECT_BINARY_DIR}/cullet-${name}.cmake" DESTINATION "${package_dir}")
endforeach()
