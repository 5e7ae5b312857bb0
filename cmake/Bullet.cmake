# Bullet, for the example, the tests and the benchmark of abut/bullet.hpp. The library never links it.
# Defines Bullet::float and Bullet::double, each if that build of Bullet is found.
find_package(Bullet MODULE QUIET)
if(BULLET_FOUND)
  add_library(Bullet::float INTERFACE IMPORTED)
  target_include_directories(Bullet::float INTERFACE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(Bullet::float INTERFACE ${BULLET_LIBRARIES})
else()
  message(STATUS "Bullet was not found, so what uses abut/bullet.hpp is left out")
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(bullet_double QUIET IMPORTED_TARGET bullet-float64)
  if(bullet_double_FOUND)
    add_library(Bullet::double ALIAS PkgConfig::bullet_double)
  endif()
endif()
