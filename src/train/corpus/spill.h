#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "image/octaves.h"

namespace haarvest {

/// Decoded pictures for which memory has no room, in a file that has no name and so ends with the
/// process. Reading one back takes a tenth as long as decoding it. Threads may share it.
class Spill {
 public:
  struct Entry {
    std::int64_t offset = 0;
    Size size;
    std::array<Size, 3> planes;
    std::array<int, 3> halvings{};
  };

  Spill() = default;
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill();

  /// For octaves that have been detached. Nothing if the disk has no room to spare.
  std::optional<Entry> write(const Octaves& octaves);
  std::shared_ptr<const Octaves> read(const Entry& entry) const;

 private:
  void open();

  std::once_flag opened_;
  int file_ = -1;
  std::int64_t room_ = 0;
  std::atomic<std::int64_t> used_ = 0;
};

}  // namespace haarvest
