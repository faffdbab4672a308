#include "trace/json_reader.h"

// Not its document.h, which Clang 19 and later refuse.
#include <rapidjson/reader.h>

#include <array>

namespace claro::trace {
namespace {

/// Turns RapidJSON's events into tokens.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  explicit Handler(std::vector<JsonToken>& tokens) : tokens_(tokens) {}

  // NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): RapidJSON's way
  bool Null() { return add(Json::word, "null"); }
  bool Bool(bool value) { return add(Json::word, value ? "true" : "false"); }
  bool RawNumber(const char* digits, size_t size, bool) { return add(Json::word, {digits, size}); }
  bool String(const char* text, size_t size, bool) { return add(Json::text, {text, size}); }
  bool StartObject() { return open(Json::object); }
  bool StartArray() { return open(Json::list); }
  bool EndObject(size_t) { return close(); }
  bool EndArray(size_t) { return close(); }
  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

 private:
  bool add(JsonToken::Kind kind, std::string_view spelling) {
    tokens_.push_back({kind, 1, spelling});
    return true;
  }
  bool open(JsonToken::Kind kind) {
    if (depth_ == open_.size()) return false;
    open_[depth_++] = tokens_.size();
    tokens_.push_back({kind});
    return true;
  }
  bool close() {
    const size_t start = open_[--depth_];
    tokens_[start].tokens = tokens_.size() - start;
    return true;
  }

  std::vector<JsonToken>& tokens_;
  std::array<uint32_t, 16> open_{};  ///< the parser recurses, so nesting needs a bound
  size_t depth_ = 0;
};

}  // namespace

Json JsonParser::take(char*& text) {
  constexpr unsigned kFlags =
      rapidjson::kParseInsituFlag | rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNumbersAsStringsFlag;
  tokens_.clear();
  Handler handler(tokens_);
  rapidjson::InsituStringStream stream(text);
  if (!rapidjson::Reader().Parse<kFlags>(stream, handler)) throw MalformedJson(stream.Tell());
  text += stream.Tell();
  return Json(tokens_.front());
}

Json JsonParser::parse(std::string_view text) {
  char* start = copy_.assign(text).data();
  return take(start);
}

int64_t Json::nanoseconds() const {
  constexpr double kLatest = 1e15;  // decades, and far from where sums of times overflow
  const auto microseconds = as<double>();
  if (!(std::abs(microseconds) < kLatest)) throw MalformedJson();
  return std::llround(microseconds * 1000);
}

void Json::write(JsonWriter& out) const {
  switch (kind()) {
    case word:
      out.raw(token_->spelling);
      break;
    case text:
      out.text(token_->spelling);
      break;
    case object:
      out.raw("{");
      for_each_member([&](std::string_view key, Json value) { value.write(out.separate().text(key).raw(":")); });
      out.raw("}");
      break;
    case list:
      out.raw("[");
      for_each_element([&](Json element) { element.write(out.separate()); });
      out.raw("]");
  }
}

}  // namespace claro::trace
