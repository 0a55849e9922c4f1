#include "base/errors.h"
#include "base/json.h"
#include "console.h"
#include "haarvest/media.h"
#include "output.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

class PredictAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("model", model_, "A classifier").required();
    command.option("data", data_, "A table, with or without its label; an IDX file; or pictures")
        .required();
    command.choice("--format", format_, kFormatNames, "Of the results [table]");
    command.flag("--scores", all_scores_, "Add each class's score");
    declare_labelled_input(command, input_);
    declare_threads(command, threads_);
  }

  Status run(const Command& /*command*/) override {
    const Classifier model = load_classifier(model_);
    const LabelledData data = read_labelled_for(model, data_, false, input_, read_picture);
    say_unread(data_);
    const Predictions predictions = predict(model, *data.features, threads_);
    const std::vector<std::string>& classes = model->classes;

    headings_ = {data.names.empty() ? "row" : "image", "prediction", "score"};
    for (std::size_t k = 0; all_scores_ && k < classes.size(); ++k)
      headings_.push_back("score_" + classes[k]);
    for (const std::string& heading : headings_)
      widths_.push_back(std::max<std::size_t>(heading.size(), 8));
    for (const std::string& name : data.names) widths_[0] = std::max(widths_[0], name.size());
    for (const std::string& name : classes) widths_[1] = std::max(widths_[1], name.size());
    print_headings();
    for (std::size_t i = 0; i < predictions.labels.size(); ++i) {
      const std::span<const double> scores =
          std::span(predictions.scores).subspan(i * classes.size(), classes.size());
      const int label = predictions.labels[i];
      std::vector<std::string> cells{
          data.names.empty() ? std::to_string(i + 1) : name_cell(data.names[i]),
          text_cell(classes[label]), number_cell(scores[classes.size() == 2 ? 1 : label])};
      for (std::size_t k = 0; all_scores_ && k < classes.size(); ++k)
        cells.push_back(number_cell(scores[k]));
      print_row(cells, i == 0);
    }
    if (format_ == Format::kJson) fmt::print("\n]\n");
    return say_errors(data.problems) ? kFailed : kDone;
  }

 private:
  std::string text_cell(const std::string& text) const {
    if (format_ == Format::kTable) return text;
    return format_ == Format::kCsv ? csv_text(text) : json_string(text);
  }

  std::string name_cell(const std::string& path) const {
    return format_ == Format::kCsv ? csv_path(path) : text_cell(path);
  }

  std::string number_cell(double score) const {
    return fmt::format("{:.{}g}", score, format_ == Format::kTable ? 4 : 7);
  }

  void print_headings() const {
    if (format_ == Format::kJson) return fmt::print("[");
    std::vector<std::string> cells;
    cells.reserve(headings_.size());
    for (const std::string& heading : headings_) cells.push_back(text_cell(heading));
    print_row(cells, true);
  }

  void print_row(const std::vector<std::string>& cells, bool first) const {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (format_ == Format::kJson) {
        line += fmt::format("{}{}: {}", i > 0 ? ", " : "", json_string(headings_[i]), cells[i]);
      } else if (format_ == Format::kCsv) {
        line += (i > 0 ? "," : "") + cells[i];
      } else {
        line += i < 2 ? fmt::format("{:<{}}  ", cells[i], widths_[i])
                      : fmt::format(" {:>{}}", cells[i], widths_[i]);
      }
    }
    format_ == Format::kJson ? fmt::print("{}\n  {{{}}}", first ? "" : ",", line)
                             : fmt::print("{}\n", line);
  }

  std::filesystem::path model_;
  std::filesystem::path data_;
  Format format_ = Format::kTable;
  bool all_scores_ = false;
  LabelledOptions input_;
  int threads_ = 0;
  std::vector<std::string> headings_;
  std::vector<std::size_t> widths_;
};

}  // namespace

Subcommand predict_command() {
  return {"predict", "Classify rows or images",
          "  haarvest predict spam.json new.csv --format csv\n  haarvest predict smiles.json "
          "photos/ --scores",
          std::make_unique<PredictAction>()};
}

}  // namespace haarvest::cli
