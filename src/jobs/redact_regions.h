#pragma once

// Where the regions of the pictures to be redacted come from.

#include <span>

#include "base/files.h"
#include "haarvest/redact.h"
#include "jobs/input_files.h"
#include "jobs/observer.h"

namespace haarvest {

struct Redaction {
  InputFile input;
  std::filesystem::path output;
  PictureRegions found;        ///< In a picture.
  std::vector<Rect> followed;  ///< Into a picture from its neighbours, or given in a file.
  std::string problem;
  UnchangedFile unchanged{input.source};
};

/// Follows objects through pictures whose names differ only in a number, if they are a video's
/// frames. Unless `are_frames` says, that is told from their looks.
void follow_numbered(std::span<Redaction> pictures, std::optional<bool> are_frames,
                     const Detector& detector, const RedactOptions& options, Observer& observer);

/// Even a video's frame is searched so, and thus gets no less than a single picture.
void search_alone(Redaction& job, const Redactor& redactor);

/// A picture that the file does not list gets a problem, and so no copy.
void take_regions(const std::filesystem::path& file, double margin, std::vector<Redaction>& jobs,
                  Observer& observer);

/// Names the pictures without a sure detection, and the few others that are most in doubt.
void tell_doubts(std::span<const Redaction> jobs, Observer& observer);

}  // namespace haarvest
