#pragma once

#include <functional>
#include <optional>

#include "cluster/home.hpp"

namespace pgsandbox::cluster {

/// micromamba, mamba or conda, unless installing is switched off.
std::optional<fs::path> find_installer(const config& settings);

/// The programs of a major that we installed to the end.
std::optional<fs::path> installed_programs(const config& settings, int major);

/// Installs a major from conda-forge into the home, and returns the folder of its programs.
task<fs::path> install(const context& context, int major);

bool needs_postgis(const std::vector<std::string>& extensions);

/// Adds PostGIS to a major that we installed, unless `is_there`. That is asked only while no installer is at work.
task<> install_postgis(const context& context, int major, std::function<task<bool>()> is_there);

}  // namespace pgsandbox::cluster
