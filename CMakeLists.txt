cmake_minimum_required(VERSION 3.16)
project(emem_ros)

set(message_packages action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ament_cmake ament_cmake_python rosidl_default_generators ${message_packages})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})

# rosidl has made the Python package already, so ament_python_install_package would clash with it. Installed after it,
# our __init__.py replaces its empty one.
install(DIRECTORY emem_ros/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

file(GLOB nodes CONFIGURE_DEPENDS emem_ros/nodes/*_node.py)
foreach(path emem ${nodes})
  get_filename_component(name ${path} NAME_WE)
  install(PROGRAMS scripts/executable DESTINATION lib/${PROJECT_NAME} RENAME ${name})
endforeach()

install(DIRECTORY config launch rviz worlds DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE NOTICE DESTINATION share/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
