#pragma once

// What `eval` prints.

#include <span>
#include <string>
#include <vector>

#include "haarvest/report.h"

namespace haarvest::cli {

/// `false_counts` are the counts of false detections at which the recall is given.
void print_table(const Evaluation& e, const std::vector<Scene>& scenes,
                 const std::vector<int>& false_counts);
void print_json(const Evaluation& e, const std::vector<Scene>& scenes,
                const std::vector<int>& false_counts);

void print_table(std::span<const NamedEvaluation> detectors);
void print_json(std::span<const NamedEvaluation> detectors, const std::vector<Scene>& scenes,
                const std::vector<int>& false_counts);

void print_table(const ClassifierEvaluation& e, const ClassifierData& model, std::size_t samples);
void print_json(const ClassifierEvaluation& e, const ClassifierData& model, std::size_t samples);

}  // namespace haarvest::cli
