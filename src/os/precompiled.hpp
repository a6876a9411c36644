#pragma once

#include "core/precompiled.hpp"
#include "os/async.hpp"
