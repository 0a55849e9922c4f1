#pragma once

#include "track/optical_flow.h"

namespace haarvest {

/// A place and a constant velocity, in pixels and seconds. Both axes share one covariance.
struct KalmanFilter {
  Vector place;
  Vector velocity;
  double place_variance = 0;
  double covariance = 0;
  double velocity_variance = 0;

  /// `noise` is the variance that the velocity gains in a second.
  void predict(double seconds, double noise);
  void observe_place(Vector seen, double variance);
  void observe_velocity(Vector seen, double variance);
};

}  // namespace haarvest
