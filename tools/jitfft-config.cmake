# Defines the target jitfft::jitfft for find_package(), wherever the installation has been moved.
if(NOT TARGET jitfft::jitfft)
  get_filename_component(jitfft_libdir "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
  find_path(jitfft_INCLUDE_DIR jitfft.h
    HINTS "${jitfft_libdir}/../include" "${jitfft_libdir}/../../include")
  add_library(jitfft::jitfft SHARED IMPORTED)
  set_target_properties(jitfft::jitfft PROPERTIES
    IMPORTED_LOCATION "${jitfft_libdir}/libjitfft.so"
    INTERFACE_INCLUDE_DIRECTORIES "${jitfft_INCLUDE_DIR}")
endif()
