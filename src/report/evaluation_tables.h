#pragma once

// The tables that the terminal and the HTML report share.

#include <span>
#include <string>
#include <vector>

#include "evaluate/diagnosis.h"
#include "haarvest/report.h"

namespace haarvest {

/// Rows of text. The first has the headings, and each begins with its name.
using TextTable = std::vector<std::vector<std::string>>;

/// "12.5%"
std::string percent(double share);

/// Sentences on what keeps the figures from telling all: objects outside the sizes that were
/// searched, and COCO's cap.
std::vector<std::string> remarks_on(const Evaluation& evaluation);

/// A row for each class.
TextTable table_by_class(const Evaluation& evaluation);

/// A row for each kind of error, with its count and its cost.
TextTable table_of_errors(const Evaluation& evaluation, const Diagnosis& diagnosis);

/// A row for each figure, and a column for each detector.
TextTable comparison_table(std::span<const NamedEvaluation> detectors);

/// For a terminal: names to the left, and figures to the right.
std::string aligned(const TextTable& table);

}  // namespace haarvest
