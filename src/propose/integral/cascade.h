#pragma once

#include "base/json.h"
#include "haarvest/detect.h"
#include "propose/description.h"

namespace haarvest {

/// Throws Error, naming the faulty part, unless every index, rectangle and number is sound.
void validate(const IntegralCascade& cascade);

/// With every rejection threshold raised by `spreads` times the spread of its running total.
IntegralCascade stricter(IntegralCascade cascade, double spreads);

/// The crop is not empty.
CropScore score_crop(const IntegralCascade& cascade, GrayView crop);

/// A model file has the settings before its training notes, and the stages after them.
void write_settings(const IntegralCascade& cascade, Json& root);
void write_stages(const IntegralCascade& cascade, Json& root);
IntegralCascade read_stages(const JsonValue& root, FeatureType type);

ModelSummary summary_of(const IntegralCascade& cascade);
/// `per_row` tiles fit across the sheet.
std::vector<FeatureShelf> draw_stages(const IntegralCascade& cascade, std::size_t per_row);

}  // namespace haarvest
