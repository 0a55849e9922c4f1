#include "haarvest/classifier.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "boost/weak_models.h"
#include "model/class_layout.h"

namespace haarvest {
namespace {

void check_tree(const TreeModel& tree, std::size_t width) {
  if (tree.splits.empty() || tree.width != width || tree.leaves.size() % width != 0) {
    fail("the tree needs a split, and {} for each leaf", counted(width, "output"));
  }
  const auto leaves = static_cast<int>(tree.leaves.size() / width);
  std::vector<int> parents(tree.splits.size());
  for (int node = 0; node < std::ssize(tree.splits); ++node) {
    for (const int child : tree.splits[node].children) {
      if (child == Split::kAbstain) continue;
      if (child <= -leaves || child >= std::ssize(tree.splits) ||
          (child > 0 && (child <= node || ++parents[child] > 1))) {
        fail("split {} has the child {}, which is neither a free later split nor a leaf", node,
             child);
      }
    }
  }
}

void check_member(const Member& member, std::size_t width) {
  if (!member.model || !std::isfinite(member.scale)) fail("has no model or no finite scale");
  if (const auto* tree = dynamic_cast<const TreeModel*>(member.model.get()))
    check_tree(*tree, width);
  if (const auto* bins = dynamic_cast<const BinsModel*>(member.model.get())) {
    if (bins->width != width || bins->outputs.size() != (bins->edges.size() + 2) * width) {
      fail("{} edges need {} outputs", bins->edges.size(), (bins->edges.size() + 2) * width);
    }
  }
}

void check_schema(const InputSchema& schema) {
  if (schema.kind == InputSchema::Kind::kImages &&
      (schema.image_size.empty() ||
       std::max(schema.image_size.width, schema.image_size.height) > kMaxTrainingSide)) {
    fail("the image size {} is outside the limits", to_text(schema.image_size));
  }
  if (schema.kind != InputSchema::Kind::kTable) return;
  const auto is_sound = [&](const InputSchema::Column& column) {
    return column.position >= 0 && column.position < schema.table_width &&
           column.categories.size() < 255;
  };
  if (schema.columns.empty() || !is_sound(schema.label) ||
      !std::all_of(schema.columns.begin(), schema.columns.end(), is_sound)) {
    fail("the description of the table's columns is unsound");
  }
}

}  // namespace

std::size_t ClassifierData::learner_count() const {
  std::size_t count = 0;
  for (const Sequence& sequence : sequences) count += sequence.members.size();
  return count;
}

Classifier::Classifier(ClassifierData data) {
  if (data.classes.size() < 2 || data.classes.size() > kMaxClasses) {
    fail("there are {} classes; a classifier takes 2 to {}", data.classes.size(), kMaxClasses);
  }
  const ClassLayout layout(data.classes.size(), data.multiclass);
  if (data.sequences.size() != layout.sequence_count()) {
    fail("there are {} sequences, but its classes need {}", data.sequences.size(),
         layout.sequence_count());
  }
  for (std::size_t s = 0; s < data.sequences.size(); ++s) {
    for (std::size_t m = 0; m < data.sequences[s].members.size(); ++m) {
      located(fmt::format("sequence {}, member {}", s, m),
              [&] { check_member(data.sequences[s].members[m], layout.width()); });
    }
  }
  check_schema(data.schema);
  data_ = std::make_shared<const ClassifierData>(std::move(data));
}

}  // namespace haarvest
