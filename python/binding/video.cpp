#include "video.h"

#include <future>

#include "jobs/input_files.h"

namespace haarvest::python {

Video::Video(const std::filesystem::path& source, bool colour, int threads,
             std::optional<bool> live)
    : is_stream_(is_stream(source) || std::filesystem::is_fifo(source)) {
  const VideoOptions options{
      .colour = colour,
      .live = live,
      .on_notice = [this](const std::string& text) { notices_.push_back(text); },
      .cancelled = [this] { return cancelled_.load(); },
      .threads = threads};
  wait_for([&] { video_ = video_tools().open(source, options); });
}

void Video::wait_for(const std::function<void()>& work) {
  if (!is_stream_) return released(work);
  std::future<void> done = std::async(std::launch::async, work);
  const auto is_done = [&] {
    return done.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
  };
  while (!released(is_done)) {
    if (PyErr_CheckSignals() == 0) continue;
    cancelled_ = true;
    throw nb::python_error();
  }
  done.get();
}

bool Video::advance() {
  frame_ = nullptr;
  wait_for([&] {
    while ((frame_ = video_.next()) != nullptr && !frame_->problem.empty())
      notices_.push_back(frame_->problem);
  });
  if (frame_ == nullptr && !video_.shortfall().empty()) notices_.push_back(video_.shortfall());
  return frame_ != nullptr;
}

const Frame& Video::frame() const {
  if (frame_ == nullptr) fail("the video has no frame at hand");
  return *frame_;
}

PictureView picture_in(nb::handle source) {
  return nb::isinstance<Video>(source) ? nb::cast<const Video&>(source).frame().picture
                                       : picture_of(nb::cast<PlanesArray>(source, false));
}

void bind_video(nb::module_& module) {
  nb::class_<Video>(module, "Video")
      .def(nb::init<const std::filesystem::path&, bool, int, std::optional<bool>>(),
           nb::arg("source"), nb::arg("colour"), nb::arg("threads"), nb::arg("live").none())
      .def("advance", &Video::advance)
      .def("take_notices", &Video::take_notices)
      .def_prop_ro("number", [](const Video& video) { return video.frame().number; })
      .def_prop_ro("seconds", [](const Video& video) { return video.frame().seconds; })
      .def("pixels", [](const Video& video) {
        const Frame& frame = video.frame();
        Raster rgb(frame.gray.size(), 3);
        std::uint8_t* to = rgb.samples.data();
        const std::uint8_t* const end = frame.bgr + rgb.samples.size();
        for (const std::uint8_t* from = frame.bgr; from != end; from += 3) {
          for (int band = 2; band >= 0; --band) *to++ = from[band];
        }
        return array_of(std::move(rgb));
      });
  module.def("has_frames",
             [](const std::filesystem::path& source) { return InputFile::of(source).video; });
  module.def("shown_name", [](const std::filesystem::path& source) {
    return std::filesystem::path(InputFile::of(source).shown);
  });
}

}  // namespace haarvest::python
