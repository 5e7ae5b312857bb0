foreach(scalar float double)
  if(TARGET Bullet::${scalar})
    abut_add_test(bullet_${scalar} SOURCES callbacks_test.cpp simulation_test.cpp LIBRARIES Bullet::${scalar}
                  PREFIX ${scalar}/)
  endif()
endforeach()
