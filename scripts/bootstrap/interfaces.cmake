# The CMakeLists.txt with which ./run builds one package of interfaces, given NAME and DEPENDENCIES.
cmake_minimum_required(VERSION 3.16)
project(${NAME})

foreach(package ament_cmake rosidl_default_generators ${DEPENDENCIES})
  find_package(${package} REQUIRED)
endforeach()

if(PYTHON_ONLY)  # the wheels have no rclcpp, and the C++ bindings take most of the time
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^rosidl_[a-z_]*_cpp:")
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${DEPENDENCIES})
set_target_properties(${PROJECT_NAME}__rosidl_generator_c PROPERTIES UNITY_BUILD OFF)  # its files' names clash
ament_package()
