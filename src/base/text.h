#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace haarvest {

inline constexpr std::string_view kWhitespace = " \t\r\n\f\v";

std::string_view trim(std::string_view text, std::string_view junk = kWhitespace);
std::string_view without_bom(std::string_view text);
/// Throws Error for UTF-16 and for binary data.
void require_plain_text(std::string_view text);
std::string lower_case(std::string_view text);

/// The runs of other characters between separators.
std::vector<std::string_view> split(std::string_view text,
                                    std::string_view separators = kWhitespace);

/// The finite number that is the whole of `text`, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// Quoted, shortened and without control characters, to show input in a message.
std::string excerpt(std::string_view text);

}  // namespace haarvest
