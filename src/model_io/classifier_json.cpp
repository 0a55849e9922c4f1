#include <cmath>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "boost/weak_models.h"
#include "haarvest/classifier.h"
#include "options/words.h"

namespace haarvest {
namespace {

constexpr const char* kClassifierFormat = "haarvest-classifier";
constexpr int kVersion = 1;
constexpr Names<InputSchema::Kind, 3> kInputNames{{{"custom", InputSchema::Kind::kCustom},
                                                   {"table", InputSchema::Kind::kTable},
                                                   {"images", InputSchema::Kind::kImages}}};

template <typename Value, std::size_t kCount>
Value read_name(const JsonValue& json, const Names<Value, kCount>& names) {
  const auto value = value_in(names, json.text());
  if (!value) json.reject("is no known name");
  return *value;
}

std::vector<std::string> read_texts(const JsonValue& json) {
  std::vector<std::string> texts;
  for (const JsonValue& item : json.items()) texts.push_back(item.text());
  return texts;
}

Json to_json(const InputSchema::Column& column) {
  Json json{{"name", column.name}, {"position", column.position}};
  if (!column.categories.empty()) json["categories"] = column.categories;
  if (column.origin != 0) json["origin"] = column.origin;
  return json;
}

InputSchema::Column read_column(const JsonValue& json) {
  InputSchema::Column column{json["name"].text(), json["position"].integer()};
  if (json.has("categories")) column.categories = read_texts(json["categories"]);
  if (json.has("origin")) column.origin = json["origin"].number();
  return column;
}

Json to_json(const InputSchema& schema) {
  Json json{{"kind", name_in(kInputNames, schema.kind)}};
  if (schema.kind == InputSchema::Kind::kTable) {
    json["width"] = schema.table_width;
    json["header"] = schema.has_header;
    json["label"] = to_json(schema.label);
    for (const auto& column : schema.columns) json["columns"].push_back(to_json(column));
  } else if (schema.kind == InputSchema::Kind::kImages) {
    json["size"] = {schema.image_size.width, schema.image_size.height};
    json["features"] = name_in(kImageFeatureNames, schema.image_features);
    json["shapes"] = Json::array();
    for (const HaarShape shape : schema.haar.shapes)
      json["shapes"].push_back(name_in(kShapeNames, shape));
    json["free_middle"] = schema.haar.free_middle;
    json["opencv_weights"] = schema.haar.opencv_weights;
  }
  return json;
}

InputSchema read_schema(const JsonValue& json) {
  InputSchema schema{.kind = read_name(json["kind"], kInputNames)};
  if (schema.kind == InputSchema::Kind::kTable) {
    schema.table_width = json["width"].integer();
    schema.has_header = json["header"].flag();
    schema.label = read_column(json["label"]);
    for (const JsonValue& item : json["columns"].items())
      schema.columns.push_back(read_column(item));
  } else if (schema.kind == InputSchema::Kind::kImages) {
    const std::vector<JsonValue> size = json["size"].items(2);
    schema.image_size = {size[0].integer(), size[1].integer()};
    schema.image_features = read_name(json["features"], kImageFeatureNames);
    schema.haar = {{}, json["free_middle"].flag(), json["opencv_weights"].flag()};
    for (const JsonValue& item : json["shapes"].items()) {
      schema.haar.shapes.push_back(read_name(item, kShapeNames));
    }
  }
  return schema;
}

Json to_json(const Split& split) {
  Json json{{"feature", split.feature}};
  if (split.categories) {
    json["categories"] = *split.categories;
  } else {
    json["threshold"] = shortest(split.threshold);
  }
  json["left"] = split.children[Split::kLeft];
  json["right"] = split.children[Split::kRight];
  if (split.children[Split::kMissing] != Split::kAbstain)
    json["missing"] = split.children[Split::kMissing];
  json["gain"] = shortest(static_cast<float>(split.gain));
  return json;
}

Split read_split(const JsonValue& json) {
  Split split{.feature = json["feature"].natural(),
              .children = {json["left"].integer(), json["right"].integer(),
                           json.has("missing") ? json["missing"].integer() : Split::kAbstain},
              .gain = json["gain"].single()};
  if (!json.has("categories")) {
    split.threshold = json["threshold"].single();
    return split;
  }
  CategorySet& set = split.categories.emplace();
  const std::vector<JsonValue> words = json["categories"].items(set.size());
  for (std::size_t i = 0; i < set.size(); ++i) {
    if (words[i].natural() > UINT32_MAX) words[i].reject("must fit 32 bits");
    set[i] = static_cast<std::uint32_t>(words[i].natural());
  }
  return split;
}

Json to_json(const Member& member) {
  Json json{{"type", member.model->type()}, {"scale", member.scale}};
  if (std::isfinite(member.reject_below)) json["reject_below"] = member.reject_below;
  if (std::isfinite(member.accept_above)) json["accept_above"] = member.accept_above;
  if (const auto* tree = dynamic_cast<const TreeModel*>(member.model.get())) {
    for (const Split& split : tree->splits) json["splits"].push_back(to_json(split));
    json["leaves"] = shortest(tree->leaves);
  } else if (const auto* bins = dynamic_cast<const BinsModel*>(member.model.get())) {
    json["feature"] = bins->feature;
    json["edges"] = shortest(bins->edges);
    json["outputs"] = shortest(bins->outputs);
    json["gain"] = shortest(static_cast<float>(bins->gain));
  } else {
    json["saved"] = member.model->save();
  }
  return json;
}

std::shared_ptr<const WeakModel> read_model(const JsonValue& json, std::size_t width,
                                            const WeakModelLoaders& loaders) {
  const std::string type = json["type"].text();
  if (json.has("saved")) {
    const auto loader = loaders.find(type);
    if (loader == loaders.end()) {
      json.reject(fmt::format(
          "is of the type '{}', which only the program that defines it can load", type));
    }
    return loader->second(json["saved"].text());
  }
  if (type == "bins") {
    auto bins = std::make_shared<BinsModel>();
    bins->feature = json["feature"].natural();
    bins->edges = json["edges"].singles();
    bins->outputs = json["outputs"].singles();
    bins->gain = json["gain"].single();
    bins->width = width;
    return bins;
  }
  auto tree = std::make_shared<TreeModel>();
  for (const JsonValue& split : json["splits"].items()) tree->splits.push_back(read_split(split));
  tree->leaves = json["leaves"].singles();
  tree->width = width;
  return tree;
}

Sequence read_sequence(const JsonValue& json, std::size_t width, const WeakModelLoaders& loaders) {
  Sequence sequence{.rounds = json["rounds"].integer(),
                    .perfect = json["perfect"].flag(),
                    .best_errors = json["best_errors"].numbers()};
  for (const JsonValue& item : json["members"].items()) {
    Member member{read_model(item, width, loaders), item["scale"].number()};
    if (item.has("reject_below")) member.reject_below = item["reject_below"].number();
    if (item.has("accept_above")) member.accept_above = item["accept_above"].number();
    sequence.members.push_back(std::move(member));
  }
  return sequence;
}

}  // namespace

std::string format_classifier(const Classifier& classifier) {
  Json root{{"format", kClassifierFormat},
            {"version", kVersion},
            {"classes", classifier->classes},
            {"multiclass", name_in(kMulticlassNames, classifier->multiclass)},
            {"rejected_score", classifier->rejected_score},
            {"accepted_score", classifier->accepted_score},
            {"inputs", to_json(classifier->schema)},
            {"training", Json::object()},
            {"training_errors", Json::array()},
            {"validation_errors", Json::array()}};
  for (const auto& [name, value] : classifier->provenance) root["training"][name] = value;
  for (const RoundErrors& errors : classifier->history) {
    root["training_errors"].push_back(errors.training);
    if (errors.validation) root["validation_errors"].push_back(*errors.validation);
  }
  for (const Sequence& sequence : classifier->sequences) {
    Json json{{"rounds", sequence.rounds},
              {"perfect", sequence.perfect},
              {"best_errors", sequence.best_errors},
              {"members", Json::array()}};
    for (const Member& member : sequence.members) json["members"].push_back(to_json(member));
    root["sequences"].push_back(std::move(json));
  }
  return format_json(root);
}

Classifier parse_classifier(std::string_view text, const WeakModelLoaders& loaders) {
  const JsonValue root = JsonValue::parse(text);
  require_format(root, kClassifierFormat, kVersion);
  ClassifierData data{.classes = read_texts(root["classes"]),
                      .multiclass = read_name(root["multiclass"], kMulticlassNames),
                      .rejected_score = root["rejected_score"].number(),
                      .accepted_score = root["accepted_score"].number(),
                      .schema = read_schema(root["inputs"])};
  for (const auto& [name, value] : root["training"].members()) {
    data.provenance.emplace_back(name, value.text());
  }
  for (const double error : root["training_errors"].numbers()) data.history.push_back({error});
  // Validation errors belong to the last rounds: a continued model may have had none at first.
  const std::vector<double> validation = root["validation_errors"].numbers();
  if (validation.size() > data.history.size()) root["validation_errors"].reject("is too long");
  for (std::size_t i = 0; i < validation.size(); ++i) {
    data.history[data.history.size() - validation.size() + i].validation = validation[i];
  }
  const bool direct = data.multiclass == Multiclass::kDirect && data.classes.size() > 2;
  for (const JsonValue& sequence : root["sequences"].items()) {
    data.sequences.push_back(read_sequence(sequence, direct ? data.classes.size() : 1, loaders));
  }
  return Classifier(std::move(data));
}

Classifier load_classifier(const std::filesystem::path& file, const WeakModelLoaders& loaders) {
  const std::string text = read_file(file);
  return located(file.string(), [&] { return parse_classifier(text, loaders); });
}

void save_classifier(const Classifier& classifier, const std::filesystem::path& file) {
  write_file(file, format_classifier(classifier));
}

bool holds_classifier(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) &&
         read_file(file).find(json_string(kClassifierFormat)) != std::string::npos;
}

}  // namespace haarvest
