#include "report/html.h"

#include "base/base64.h"
#include "base/format.h"
#include "base/outputs.h"
#include "report/page_files.h"

namespace haarvest {

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"generator\" content=\"{3}\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n{2}</html>\n",
      escaped(title), kReportStyle, body, mark_of(OutputKind::kReport));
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
