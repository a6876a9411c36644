#pragma once

#include <string>
#include <vector>

#include "os/descriptor.hpp"

// Files named from an open folder. These follow no link, so they are safe where a command could have left anything.
// They block.
namespace pgsandbox::os {

descriptor open_at(int folder, const char* name, int flags);
descriptor open_folder_at(int folder, const char* name);

/// In order.
std::vector<std::string> names_in(const descriptor& folder);

/// With all that is in it, whatever its modes. What is missing, or someone else removes meanwhile, is no error.
void remove_at(int folder, const char* name);

}  // namespace pgsandbox::os
