#include "propose/integral/haar/options.h"

#include "base/text.h"
#include "options/words.h"

namespace haarvest {
namespace {

std::string words_for(const std::vector<HaarShape>& shapes) {
  std::string words;
  for (const HaarShape shape : shapes)
    words += (words.empty() ? "" : ",") + name_in(kShapeNames, shape);
  return words;
}

std::vector<HaarShape> shapes_named(std::string_view words) {
  std::vector<HaarShape> shapes;
  for (const std::string_view word : split(words, ",")) {
    if (const auto shape = value_in(kShapeNames, word)) shapes.push_back(*shape);
    if (const auto set = value_in(kHaarSetNames, word)) {
      for (const HaarShape shape : shapes_of(*set)) shapes.push_back(shape);
    }
  }
  return shapes;
}

}  // namespace

void add_haar_options(OptionList& list, HaarOptions& haar) {
  const auto take = [&haar](const OptionValue& words) {
    haar.shapes = shapes_named(std::get<std::string>(words));
  };
  std::vector<std::string_view> words;
  for (const auto& entry : kHaarSetNames) words.push_back(entry.first);
  list.add({"haar-set",
            "haar.set",
            "One of the three sets that shapes takes",
            {},
            OptionType::kWord,
            [] { return OptionValue{}; },
            take,
            words})
      .automatic("basic")
      .only(Offered::kInPython)
      .noted("shapes");
  for (const auto& entry : kShapeNames) words.push_back(entry.first);
  list.add({"shapes",
            "haar.shapes",
            "Haar shapes: basic, core or all, or a list of x2, y2, x3, y3, checker, x4, y4, centre "
            "and tilted-x2 .. tilted-y4",
            {},
            OptionType::kWordList,
            [&haar] { return words_for(haar.shapes); },
            take,
            words})
      .automatic("basic")
      .noted("shapes");
  list.add("free-middle", "haar.free_middle", haar.free_middle,
           "Give the middle bar of x3 and y3 a width of its own")
      .noted("shapes", "", " with a free middle");
  list.add("opencv-weights", "haar.opencv_weights", haar.opencv_weights,
           "Weigh that middle bar as opencv_traincascade does")
      .only(Offered::kNowhere)
      .noted("shapes", "", " with OpenCV weights");
}

}  // namespace haarvest
