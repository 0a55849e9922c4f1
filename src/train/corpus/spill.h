#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>

#include "image/octaves.h"

namespace haarvest {

/// Decoded pictures for which memory has no room, in a file that has no name and so ends with the
/// process. Reading one back is far quicker than decoding it. Threads may share it.
class Spill {
 public:
  struct Entry {
    std::fpos_t start{};
    Size size;
    std::array<Size, 3> planes;
    std::array<int, 3> halvings{};
  };

  /// For octaves that have been detached. Nothing if the disk has no room to spare.
  std::optional<Entry> write(const Octaves& octaves);
  std::shared_ptr<const Octaves> read(const Entry& entry) const;

 private:
  /// Gives the bytes that it may take.
  std::int64_t open();

  mutable std::mutex mutex_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::optional<std::int64_t> room_;  ///< In bytes. Unset until the first picture.
};

}  // namespace haarvest
