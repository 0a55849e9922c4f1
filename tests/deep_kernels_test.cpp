#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "base/base64.h"
#include "base/json.h"
#include "base/parallel.h"
#include "support/channels.h"
#include "train/deep/backpropagation.h"
#include "train/deep/pretrained.h"

namespace haarvest::deep {
namespace {

template <typename Value>
std::vector<Value> values_of(const Maps<Value>& maps) {
  return {maps.cell(0), maps.cell(maps.cells())};
}

template <typename Value>
Maps<Value> random_maps(Size size, int channels, int count, double limit, Random& random) {
  Maps<Value> maps;
  maps.reset(size, channels, count);
  for (Value& value : maps.values) value = static_cast<Value>(random.within(limit));
  return maps;
}

/// With every kind of layer. It reads a map of `size`, whose sides are even.
Architecture every_kind(Size size, Random& random) {
  const auto channels = [&] { return kChannelBlock * (1 + random.below(5)); };
  const auto activation = [&] { return static_cast<Activation>(random.below(4)); };
  Architecture net{{channels()}};
  const int mixed = net.pointwise(0, channels(), activation());
  const int halved = net.depthwise(mixed, 3 + 2 * random.below(2), 2, activation());
  const int summed = net.sum(net.residual(mixed, 3 + 2 * random.below(2)), halved);
  const int width = net.channels_of(summed);
  net.depthwise(net.gate(net.pointwise(summed, channels())), 3, 1 + random.below(2), activation());
  net.depthwise(net.pointwise(summed, channels(), activation()), 5, 1 + random.below(2));
  net.depthwise(net.gate(summed), 3);
  const int shares = net.pointwise(net.add({Layer::Kind::kMean, summed, summed, width}), width,
                                   Activation::kHardSigmoid);
  net.pointwise(net.add({Layer::Kind::kProduct, summed, shares, width}), kChannelBlock, {},
                static_cast<int>(size.area()));
  net.outputs = {net.map_count() - 1};
  return net;
}

/// The input and then every layer's map.
std::vector<Map> run_plainly(const Network& network, const Map& input) {
  std::vector<Map> maps{input};
  for (const IntegerLayer& layer : network.layers()) {
    Map result;
    result.reset(layer.size_from(maps[layer.input].size, maps[layer.input].channels),
                 layer.channels);
    run_chain_plainly({&layer, 1}, maps[layer.input], maps[layer.other], result);
    maps.push_back(std::move(result));
  }
  return maps;
}

/// With every map as an output, and then with only some, so that it fuses the layers before those.
void expect_plain_maps(const Network& network, const Map& input, const std::vector<Map>& plain) {
  for (const bool fuses : {false, true}) {
    Architecture net = network.architecture();
    net.outputs.clear();
    for (int map = 1; map < net.map_count(); ++map) {
      const Layer::Kind kind = net.layers[map - 1].kind;
      if (!fuses || kind == Layer::Kind::kDepthwise || map + 1 == net.map_count())
        net.outputs.push_back(map);
    }
    std::vector<Map> maps(net.outputs.size());
    Network(net, network.saved()).run({&input, 1}, maps);
    for (std::size_t i = 0; i < maps.size(); ++i)
      EXPECT_EQ(values_of(maps[i]), values_of(plain[net.outputs[i]])) << "map " << net.outputs[i];
  }
}

TEST(DeepLayers, EqualThePlainDefinitionOnEveryTarget) {
  for_all_seeds(20, [](Random& random) {
    const Size size{2 + 2 * random.below(5), 2 + 2 * random.below(4)};
    const Network network = random_network(every_kind(size, random), random);
    // The larger values saturate.
    const Map input = random_maps<std::int16_t>(size, network.architecture().inputs[0], 1,
                                                random.chance(0.5) ? 1000 : 32767, random);
    const std::vector<Map> plain = run_plainly(network, input);
    on_every_target([&] { expect_plain_maps(network, input, plain); });
  });
}

TEST(DeepLayers, GiveTheSameInBandsAndOnSeveralThreads) {
  Random random(1);
  const Size size{150, 70};
  const Network network = random_network(every_kind(size, random), random);
  const Map input =
      random_maps<std::int16_t>(size, network.architecture().inputs[0], 1, 1000, random);
  const std::vector<Map> plain = run_plainly(network, input);
  for (const int threads : {1, 2})
    with_threads(threads, [&] { expect_plain_maps(network, input, plain); });
}

TEST(DeepLayers, RefuseWeightsThatDoNotFit) {
  Random random(1);
  const Network network = random_network(every_kind({2, 2}, random), random);
  const auto error_with = [&](const std::string& saved) {
    return error_from([&] { Network(network.architecture(), saved); });
  };
  EXPECT_THAT(error_with(network.saved() + "x"), HasSubstr("bytes of weights"));
  EXPECT_THAT(error_with("x" + network.saved().substr(1)), HasSubstr("shift is 120"));
}

TEST(Base64, GivesBackAnyBytes) {
  EXPECT_EQ(to_base64("haar"), "aGFhcg==");
  for_all_seeds(20, [](Random& random) {
    std::string bytes(random.below(9), ' ');
    for (char& byte : bytes) byte = static_cast<char>(random.below(256));
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
  });
  EXPECT_THAT(error_from([] { from_base64("aG hc"); }), HasSubstr("character 3"));
}

TEST(Json, LongTextIsReadAsShortTextIs) {
  const std::string weights(3000, 'w');
  for (const std::string other : {"x", R"(\")", R"(\\)", R"(\u00000)", "é"}) {
    const std::string text =
        fmt::format(R"({{"a":"{0}","{0}":["{1}",{{"b":"{0}{1}"}}],"c":"{0}z"}})", weights, other);
    EXPECT_EQ(JsonValue::parse(text).raw(), Json::parse(text));
    EXPECT_THAT(error_from([&] { JsonValue::parse(text + "}"); }),
                HasSubstr(fmt::format("column {}", text.size() + 1)));
  }
}

/// A small head with every kind of layer that can be trained, and a sample for it.
struct TinyHead {
  explicit TinyHead(Random& random) {
    const Size size{2 + 2 * random.below(7), 2 + 2 * random.below(3)};
    const int fine = net.residual(net.pointwise(0, 24, Activation::kRelu), 5);
    const int coarse = net.residual(net.depthwise(fine, 3, 2), 3);
    net.outputs = {net.pointwise(net.sum(fine, coarse), 8),
                   net.pointwise(coarse, 16, {}, static_cast<int>(size.area() / 4))};
    input = random_maps<float>(size, 16, 2, 2, random);
    parameters = Parameters(net);
    for (std::size_t i = 0; i < net.layers.size(); ++i) {
      const Layer& layer = net.layers[i];
      const bool has_biases = layer.kind == Layer::Kind::kPointwise;
      std::generate_n(parameters.values.data() + parameters.starts[i],
                      (layer.fan_in + (has_biases ? 1 : 0)) * layer.channels,
                      [&] { return random.within(1.5 / std::sqrt(layer.fan_in)); });
      parameters.transpose(layer, i);
    }
  }

  /// Half the sum of the outputs' squares.
  double loss(Backpropagation& pass) const {
    pass.map(0) = input;
    pass.forward(parameters);
    double sum = 0;
    for (const int output : net.outputs) {
      pass.gradient(output) = pass.map(output);
      for (const float value : values_of(pass.map(output))) sum += value * value / 2;
    }
    return sum;
  }

  std::vector<float> gradient() const {
    Backpropagation pass(net);
    loss(pass);
    std::vector<float> sums(parameters.values.size());
    pass.backward(parameters, sums);
    return sums;
  }

  Architecture net{{16}};
  FloatMaps input;
  Parameters parameters{net};
};

TEST(HeadArithmetic, AgreesWithThePlainIntegerLayersOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(8, [](Random& random) {
      const TinyHead head(random);
      Backpropagation pass(head.net);
      head.loss(pass);
      Map second{head.input.size, head.input.channels};
      for (const float value : std::span(head.input.cell(second.cells()), second.length()))
        second.values.push_back(static_cast<std::int16_t>(std::lround(value * kMapUnit)));
      const std::vector<Map> plain =
          run_plainly({head.net, quantize(head.net, head.parameters.values)}, second);
      for (const int output : head.net.outputs) {
        for (std::size_t i = 0; i < plain[output].length(); ++i)
          ASSERT_NEAR(1.0 * plain[output].values[i] / kMapUnit,
                      pass.map(output).cell(plain[output].cells())[i], 0.08);
      }
    });
  });
}

TEST(HeadArithmetic, GivesEachLayersGradientInTheSameBitsOnEveryTarget) {
  for_all_seeds(6, [](Random& random) {
    TinyHead head(random);
    const std::vector<float> gradient = head.gradient();
    on_every_target([&] { EXPECT_EQ(head.gradient(), gradient); });
    Backpropagation pass(head.net);
    for (std::size_t i = 0; i < head.net.layers.size(); ++i) {
      const std::size_t start = head.parameters.starts[i];
      const std::span own =
          std::span(gradient).subspan(start, head.net.layers[i].parameter_count());
      if (own.empty()) continue;
      const double length = std::sqrt(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
      constexpr double kStep = 0.003;
      const auto loss_along = [&](double step) {
        TinyHead moved = head;
        for (std::size_t k = 0; k < own.size(); ++k)
          moved.parameters.values[start + k] += static_cast<float>(step * own[k] / length);
        return moved.loss(pass);
      };
      EXPECT_NEAR((loss_along(kStep) - loss_along(-kStep)) / (2 * kStep), length, 0.02 * length)
          << "layer " << i;
    }
  });
}

}  // namespace
}  // namespace haarvest::deep
