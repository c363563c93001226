#pragma once

#include <string_view>

/// Reads and changes the dynamic symbol tables of the objects that are loaded into this process.
namespace gpuharness::intercept {

/// Whether the executable itself, as opposed to one of its libraries, refers to `symbol`.
bool executable_imports(std::string_view symbol);

/// Makes every look-up of `symbol`, which is now at `original`, give `replacement`: later calls of
/// dlsym, later bindings, and bindings already made. Returns false if memory may not be changed.
///
/// The CUDA runtime finds the driver's entry points by dlsym, so neither the linker's --wrap nor a
/// preloaded library would see its launches.
bool redirect_symbol(std::string_view symbol, void* original, void* replacement);

/// Stores a pointer into a loaded object, even where that is read-only. Returns whether it could.
bool overwrite_pointer(void** slot, void* content);

/// Does what redirect_symbol() does, for a loaded library that has already kept the result of dlsym
/// in a variable. `library` is a part of its file's name.
void redirect_stored_pointers(std::string_view library, void* original, void* replacement);

}  // namespace gpuharness::intercept
