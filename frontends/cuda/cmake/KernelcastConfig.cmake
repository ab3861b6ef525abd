# find_package(Kernelcast) gives the targets Kernelcast::cudart, Kernelcast::cublas and
# Kernelcast::cc, and functions that build .cu files into targets:
#
#   kernelcast_add_executable(TARGET SOURCE... [RELOCATABLE] [OPTIONS FLAG...])
#   kernelcast_add_library(TARGET [STATIC|SHARED|MODULE] SOURCE... [RELOCATABLE] [OPTIONS FLAG...])
#   kernelcast_target_sources(TARGET SOURCE... [RELOCATABLE] [OPTIONS FLAG...])

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Kernelcast_FOUND FALSE)
  set(Kernelcast_NOT_FOUND_MESSAGE "Kernelcast needs CMake 3.20 or newer")
  return()
endif()
cmake_policy(VERSION 3.20...3.25)

# In a build folder the toolkit is beside this file's folder.
get_filename_component(Kernelcast_TOOLKIT "${CMAKE_CURRENT_LIST_DIR}/../toolkit" REALPATH)
if(NOT EXISTS "${Kernelcast_TOOLKIT}/bin/nvcc")
  get_filename_component(Kernelcast_TOOLKIT "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(Kernelcast_TOOLKIT "${Kernelcast_TOOLKIT}/../../kernelcast/cuda" REALPATH)
endif()

function(_kernelcast_import name)
  get_filename_component(file "${Kernelcast_TOOLKIT}/lib64/lib${name}.so" REALPATH)
  get_filename_component(headers "${Kernelcast_TOOLKIT}/include" REALPATH)
  # Where the host's compiler would find NVIDIA's headers, it first finds ones that stop the build.
  foreach(folder IN LISTS CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    if(EXISTS "${folder}/cuda_device_runtime_api.h")
      list(APPEND headers "${Kernelcast_TOOLKIT}/absent")
      break()
    endif()
  endforeach()
  if(NOT TARGET Kernelcast::${name})
    add_library(Kernelcast::${name} SHARED IMPORTED)
    set_target_properties(Kernelcast::${name} PROPERTIES IMPORTED_LOCATION "${file}"
      INTERFACE_INCLUDE_DIRECTORIES "${headers}" INTERFACE_LINK_LIBRARIES "${ARGN}")
  endif()
endfunction()

_kernelcast_import(cudart stdc++ m)
_kernelcast_import(cublas Kernelcast::cudart)
if(NOT TARGET Kernelcast::cc)
  add_executable(Kernelcast::cc IMPORTED)
  set_target_properties(Kernelcast::cc PROPERTIES IMPORTED_LOCATION "${Kernelcast_TOOLKIT}/bin/nvcc")
endif()

# The flags that follow from the target's properties and the build's configuration.
function(_kernelcast_flags target result)
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(standard "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  set(${result}
    "$<$<NOT:$<STREQUAL:${folders},>>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
    "$<$<NOT:$<STREQUAL:${macros},>>:-D$<JOIN:${macros},$<SEMICOLON>-D>>"
    "$<$<BOOL:${standard}>:-std=gnu++${standard}>"
    "$<$<CONFIG:Debug,RelWithDebInfo>:-g>"
    "$<$<CONFIG:Release>:-O3>" "$<$<CONFIG:RelWithDebInfo>:-O2>" "$<$<CONFIG:MinSizeRel>:-Os>"
    "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-DNDEBUG>"
    -Xcompiler -fPIC
    PARENT_SCOPE)
endfunction()

# A new file of the target's, in a folder that exists.
function(_kernelcast_file target name result)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.kernelcast")
  foreach(configuration "" ${CMAKE_CONFIGURATION_TYPES})
    file(MAKE_DIRECTORY "${folder}/${configuration}")
  endforeach()
  get_property(is_multiple GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multiple)
    string(APPEND folder "/$<CONFIG>")
  endif()
  set(${result} "${folder}/${name}" PARENT_SCOPE)
endfunction()

function(_kernelcast_compile target source options result)
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(name "${source}" NAME)
  string(SHA1 hash "${source}")
  string(SUBSTRING ${hash} 0 8 hash)
  _kernelcast_file(${target} "${hash}-${name}.o" object)
  _kernelcast_flags(${target} flags)
  add_custom_command(OUTPUT "${object}"
    COMMAND Kernelcast::cc "${flags}" ${options} -MD -MF "${object}.d" -c "${source}" -o "${object}"
    DEPENDS "${source}" "${Kernelcast_TOOLKIT}/bin/nvcc"
    DEPFILE "${object}.d"
    COMMENT "Building CUDA object for ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set(${result} "${object}" PARENT_SCOPE)
endfunction()

# The static libraries that a target links, however indirectly, in the list `archives`.
function(_kernelcast_find_archives target)
  get_property(direct TARGET ${target} PROPERTY LINK_LIBRARIES)
  get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  foreach(library IN LISTS direct passed_on)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" library "${library}")
    if(TARGET "${library}" AND NOT library IN_LIST seen)
      list(APPEND seen ${library})
      get_property(type TARGET ${library} PROPERTY TYPE)
      if(type STREQUAL "STATIC_LIBRARY")
        list(APPEND archives "$<TARGET_FILE:${library}>")
      endif()
      if(type MATCHES "^(STATIC|INTERFACE)_LIBRARY$")
        _kernelcast_find_archives(${library})
      endif()
    endif()
  endforeach()
  set(seen "${seen}" PARENT_SCOPE)
  set(archives "${archives}" PARENT_SCOPE)
endfunction()

# Runs once the whole project has been read, when all that the targets link is known.
function(_kernelcast_finish)
  get_property(targets GLOBAL PROPERTY KERNELCAST_DEVICE_LINKED)
  foreach(target IN LISTS targets)
    set(seen "")
    set(archives "")
    _kernelcast_find_archives(${target})
    set_property(TARGET ${target} APPEND PROPERTY KERNELCAST_DEVICE_INPUTS ${archives})
  endforeach()
endfunction()

function(_kernelcast_link_device target objects)
  set_property(TARGET ${target} APPEND PROPERTY KERNELCAST_DEVICE_INPUTS ${objects})
  get_property(targets GLOBAL PROPERTY KERNELCAST_DEVICE_LINKED)
  if(target IN_LIST targets)
    return()
  elseif(NOT targets)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _kernelcast_finish)
  endif()
  set_property(GLOBAL APPEND PROPERTY KERNELCAST_DEVICE_LINKED ${target})
  set(inputs "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},KERNELCAST_DEVICE_INPUTS>>")
  _kernelcast_file(${target} device-link.o object)
  add_custom_command(OUTPUT "${object}"
    COMMAND Kernelcast::cc -dlink "${inputs}" -o "${object}"
    DEPENDS "${inputs}"
    COMMENT "Linking the device code of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${object}")
endfunction()

function(kernelcast_target_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given RELOCATABLE "" OPTIONS)
  if(given_RELOCATABLE)
    list(APPEND given_OPTIONS -rdc=true)
  endif()
  set(objects "")
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    if(source MATCHES "\\.cu$")
      _kernelcast_compile(${target} "${source}" "${given_OPTIONS}" source)
      list(APPEND objects "${source}")
    endif()
    target_sources(${target} PRIVATE "${source}")
  endforeach()

  get_property(type TARGET ${target} PROPERTY TYPE)
  if(given_RELOCATABLE AND NOT type STREQUAL "STATIC_LIBRARY")
    _kernelcast_link_device(${target} "${objects}")
  endif()
  # Objects alone do not tell CMake which compiler is to link them.
  if(CMAKE_CXX_COMPILER_LOADED)
    set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
  else()
    set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE C)
  endif()
  # target_link_libraries would bind the caller to one of its two forms.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Kernelcast::cudart)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Kernelcast::cudart)
endfunction()

function(kernelcast_add_executable target)
  add_executable(${target})
  kernelcast_target_sources(${target} ${ARGN})
endfunction()

function(kernelcast_add_library target)
  set(type "")
  set(rest ${ARGN})
  if(ARGV1 MATCHES "^(STATIC|SHARED|MODULE)$")
    list(POP_FRONT rest type)
  endif()
  add_library(${target} ${type})
  kernelcast_target_sources(${target} ${rest})
endfunction()
