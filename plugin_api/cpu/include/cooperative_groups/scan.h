#pragma once

#include <gpuhost_cpu/group_algorithms.hpp>
