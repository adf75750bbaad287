#pragma once

#include <gpuhost_cpu/groups.hpp>
