#include <numeric>

#include "binding.h"
#include "rows.h"
#include "track/options.h"
#include "track/zones.h"
#include "video.h"

namespace haarvest::python {
namespace {

using Points = std::vector<std::pair<double, double>>;

Zone zone_of(const std::string& name, const Points& points) {
  Zone zone{name};
  for (const auto& [x, y] : points) zone.vertices.push_back({x, y});
  return zone;
}

class CountingTracker {
 public:
  CountingTracker(const NamedDetector& detector, const TrackOptions& options,
                  std::vector<Zone> zones)
      : legend_(detector.legend),
        zones_(std::move(zones)),
        region_(options.detect.region),
        tracker_(detector, options),
        counter_(legend_, zones_) {}

  auto update(nb::handle frame, std::optional<std::size_t> number, std::optional<double> seconds) {
    const PictureView view = picture_in(frame);
    if (std::exchange(size_, view.size()).empty()) require_inside(zones_, size_, region_);
    std::vector<std::tuple<Row, int, bool>> rows;
    run_interruptibly([&] {
      for (const TrackedObject& object : tracker_.update(view, {number, seconds}))
        rows.emplace_back(row_of(object.detection, legend_), object.id, object.detected);
      counter_.add(tracker_.waypoints());
    });
    return rows;
  }

  /// Gives any doubt of the counts.
  std::string finish() {
    tracker_.finish();
    counter_.add(tracker_.waypoints());
    std::vector<int> classes(legend_.classes().size());
    std::iota(classes.begin(), classes.end(), 0);
    return doubt_of_crossings(counter_, zones_, classes);
  }

  std::string doubt() const { return spelt_for(FrontEnd::kPython, tracker_.doubt()); }

  /// The fields of Python's Count. Without zones, they are the objects in the whole frame.
  nb::list counts() const {
    nb::list rows;
    const auto add = [&](const std::string& place, std::size_t index, const ZoneCount& c) {
      rows.append(nb::make_tuple(place, legend_.classes()[index], c.objects, c.forward, c.backward,
                                 c.entries, c.exits, c.inside(), c.most_inside, c.seconds_inside));
    };
    const std::vector<int> objects = counter_.objects();
    for (std::size_t i = 0; zones_.empty() && i < objects.size(); ++i) add("", i, {objects[i]});
    for (std::size_t zone = 0; zone < zones_.size(); ++zone) {
      const std::vector<ZoneCount> by_class = counter_.counts(zone);
      for (std::size_t i = 0; i < by_class.size(); ++i) add(zones_[zone].name, i, by_class[i]);
    }
    return rows;
  }

  /// The fields of Python's Event.
  nb::list events() const {
    nb::list rows;
    for (const ZoneEvent& e : counter_.events()) {
      rows.append(nb::make_tuple(e.frame, e.seconds, name_of(e.kind), zones_[e.zone].name, e.id,
                                 legend_.classes()[e.class_index], e.place.x, e.place.y,
                                 e.seconds_inside));
    }
    return rows;
  }

 private:
  Legend legend_;
  std::vector<Zone> zones_;
  Rect region_;
  Size size_;
  Tracker tracker_;
  TrackCounter counter_;
};

}  // namespace

void bind_tracking(nb::module_& module) {
  nb::class_<CountingTracker>(module, "Tracker")
      .def("__init__",
           [](CountingTracker* self, const NamedDetector& detector, const nb::dict& keywords,
              const std::vector<std::pair<std::string, Points>>& places) {
             const Options given(keywords);
             TrackOptions options{given.detect_options()};
             given.assign_to(describe(options));
             std::vector<Zone> zones;
             zones.reserve(places.size());
             for (const auto& [name, points] : places) zones.push_back(zone_of(name, points));
             new (self) CountingTracker(detector, options, std::move(zones));
           })
      .def("update", &CountingTracker::update, nb::arg("frame"), nb::arg("number").none(),
           nb::arg("seconds").none())
      .def("finish", &CountingTracker::finish)
      .def("doubt", &CountingTracker::doubt)
      .def("counts", &CountingTracker::counts)
      .def("events", &CountingTracker::events);
  module.def("polygon_holds", [](const Points& corners, const std::vector<Box>& boxes) {
    const Zone zone = zone_of("polygon", corners);
    validate({&zone, 1});
    std::vector<int> inside;
    inside.reserve(boxes.size());
    for (const auto& [x, y, width, height] : boxes)
      inside.push_back(zone.holds({x, y, width, height}) ? 1 : 0);
    return inside;
  });
}

}  // namespace haarvest::python
