claro_library(claro_support DEPENDS Threads::Threads ${CMAKE_DL_LIBS})
