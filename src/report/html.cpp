#include "report/html.h"

#include "base/base64.h"
#include "base/format.h"
#include "base/outputs.h"

namespace haarvest {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; max-width: 1100px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.4em; overflow-wrap: anywhere; }
h2 { font-size: 1.1em; margin: 1.8em 0 .4em; }
.row { display: flex; flex-wrap: wrap; gap: 12px; align-items: flex-start; }
.figure { background: #f1f4f8; border-radius: 6px; padding: .6em 1em; }
.figure b { display: block; font-size: 1.4em; }
svg { width: 520px; max-width: 100%; font-size: 12px; }
figure { margin: 0; width: 168px; font-size: 12px; overflow-wrap: anywhere; }
.shot { position: relative; }
.shot img { display: block; width: 100%; }
.shot i { position: absolute; inset: 20%; outline: 2px solid #e5484d; }
.missed i { outline-color: #f5b000; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 7px; text-align: right; }
.figures tr { border-bottom: 1px solid #dde2ea; }
.figures tr > :first-child { text-align: left; }
.wide { overflow-x: auto; }
.bar { background: #2f6fde; height: 12px; }
)";

}  // namespace

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"generator\" content=\"{3}\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n{2}</html>\n",
      escaped(title), kStyle, body, mark_of(OutputKind::kReport));
}

std::string html_figures(const std::vector<std::pair<std::string, std::string>>& figures) {
  std::string html = "<div class=\"row\">\n";
  for (const auto& [value, name] : figures) {
    html += fmt::format("<div class=\"figure\"><b>{}</b>{}</div>\n", escaped(value), escaped(name));
  }
  return html + "</div>\n";
}

std::string html_table(const std::vector<std::vector<std::string>>& rows) {
  std::string html = "<table class=\"figures\">\n";
  for (const std::vector<std::string>& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", escaped(cell));
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string data_url(std::string_view media_type, std::string_view bytes) {
  return fmt::format("data:{};base64,{}", media_type, to_base64(bytes));
}

}  // namespace haarvest
