# dapple_platform_sources(TARGET PART...): adds this system's version of those parts of src/base/platform.
function(dapple_platform_sources target)
    foreach(part IN LISTS ARGN)
        target_sources(${target} PRIVATE
            ${PROJECT_SOURCE_DIR}/src/base/platform/${part}_$<IF:$<PLATFORM_ID:Windows>,win32,posix>.c)
    endforeach()
endfunction()

# dapple_library(TARGET NAME): the static library dapple::NAME, to which its folders add their sources.
function(dapple_library target name)
    add_library(${target} STATIC)
    add_library(dapple::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    dapple_compile_options(${target})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_include_directories(${target} SYSTEM PRIVATE ${DAPPLE_XXHASH_INCLUDE_DIR})
endfunction()

# dapple_shared_library(TARGET): dapple::NAME_shared, with the sources and dependencies that the static library
# has by now. It exports the public functions alone, so it holds a copy of src/base of its own.
function(dapple_shared_library static)
    set(shared ${static}_shared)
    get_target_property(name ${static} EXPORT_NAME)
    add_library(${shared} SHARED $<TARGET_OBJECTS:dapple_base>)
    add_library(dapple::${name}_shared ALIAS ${shared})
    if(WIN32)
        # Windows marks exports when compiling, and the static library's objects must have no such marks.
        dapple_compile_options(${shared})
        foreach(property IN ITEMS SOURCES COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
            get_property(value TARGET ${static} PROPERTY ${property})
            set_property(TARGET ${shared} APPEND PROPERTY ${property} ${value})
        endforeach()
        get_property(shaders TARGET ${static} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
        add_dependencies(${shared} dapple_base ${shaders})
    else()
        add_dependencies(${shared} ${static})
        target_sources(${shared} PRIVATE $<TARGET_OBJECTS:${static}>)
        target_link_options(${shared} PUBLIC ${DAPPLE_LINK_OPTIONS})
    endif()

    # Until 1.0, any minor version may change the binary interface.
    set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name}_shared OUTPUT_NAME ${static}
        DEFINE_SYMBOL DAPPLE_EXPORTS INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    if(MSVC)
        # There an import library would have the static library's name.
        set_target_properties(${shared} PROPERTIES ARCHIVE_OUTPUT_NAME ${shared})
    endif()
    if(NOT DAPPLE_INSTALL OR DAPPLE_SANITIZE)
        set_target_properties(${shared} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()

    get_property(headers TARGET ${static} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    target_include_directories(${shared} INTERFACE ${headers})
    get_property(links TARGET ${static} PROPERTY LINK_LIBRARIES)
    if(dapple IN_LIST links)
        list(REMOVE_ITEM links dapple)
        target_link_libraries(${shared} PUBLIC dapple_shared)
    endif()
    target_link_libraries(${shared} PRIVATE ${links} ${DAPPLE_SYSTEM_LIBRARIES})
    get_property(sources TARGET ${static} PROPERTY SOURCES)
    if(sources MATCHES "[.]cpp")
        set_target_properties(${shared} PROPERTIES LINKER_LANGUAGE CXX)
    endif()
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
        # The script also hides what C++ templates and static dependencies would export.
        if(NOT DAPPLE_SANITIZE)
            set(no_undefined LINKER:--no-undefined)
        endif()
        target_link_options(${shared} PRIVATE LINKER:--as-needed ${no_undefined}
            LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    endif()
endfunction()
