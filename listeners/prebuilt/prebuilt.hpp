#pragma once

/// Gives an adapter to a test program that was built without gpuharness. The adapter's listener is
/// the one that an attached program has. It is compiled here against a *view*: classes with the
/// layout of the framework's own, through which it reads and changes the program's objects.
namespace gpuharness::listeners::prebuilt {

/// Whether start() is going to give this program an adapter.
bool will_get_adapter();

/// Does what the constructors of an attached program's adapter do.
void start(char** argv);

}  // namespace gpuharness::listeners::prebuilt
