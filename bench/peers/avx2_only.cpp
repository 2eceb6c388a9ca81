// Preloading this keeps Highway, and so the CPU backend, from using anything newer than AVX2.
#include <hwy/targets.h>

namespace {

// Newer targets have lower bits.
[[gnu::constructor]] void disable_newer_targets() { hwy::DisableTargets(HWY_AVX2 - 1); }

}  // namespace
