# The ways in which a project may take cullet in, and link it. `.ci/cmake` runs them.
cmake_minimum_required(VERSION 3.20)
project(checks C)

set(library "${PROJECT_SOURCE_DIR}/../..")
if(WAY STREQUAL "subdirectory")
    add_subdirectory("${library}" cullet)
elseif(WAY STREQUAL "fetch")
    include(FetchContent)
    FetchContent_Declare(cullet SOURCE_DIR "${library}/../.." SOURCE_SUBDIR integrations/c)
    FetchContent_MakeAvailable(cullet)
else()
    find_package(cullet ${REQUEST})
endif()

foreach(kind static shared)
    add_executable(with_${kind} main.c engine.c)
    target_link_libraries(with_${kind} cullet::${kind})
endforeach()

add_executable(standalone main.c engine.c)
target_link_libraries(standalone cullet::static -static)

add_library(engine SHARED engine.c)
set_target_properties(engine PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(engine PRIVATE cullet::static)
add_executable(with_engine main.c)
target_link_libraries(with_engine engine)
