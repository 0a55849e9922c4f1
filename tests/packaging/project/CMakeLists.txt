# A user's project, which sees only the installed library.
cmake_minimum_required(VERSION 3.22)
project(discs CXX)

find_package(haarvest 0.2 REQUIRED COMPONENTS detect haarvest)

add_executable(train_disc train_disc.cpp)
target_link_libraries(train_disc PRIVATE haarvest::haarvest)

add_executable(find_disc find_disc.cpp)
target_link_libraries(find_disc PRIVATE haarvest::detect)
