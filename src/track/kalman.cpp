#include "track/kalman.h"

namespace haarvest {

void KalmanFilter::predict(double seconds, double noise) {
  place += velocity * seconds;
  place_variance +=
      seconds * (2 * covariance + seconds * (velocity_variance + seconds * noise / 3));
  covariance += seconds * (velocity_variance + seconds * noise / 2);
  velocity_variance += seconds * noise;
}

void KalmanFilter::observe_place(Vector seen, double variance) {
  const double total = place_variance + variance;
  const Vector innovation = seen - place;
  place += place_variance / total * innovation;
  velocity += covariance / total * innovation;
  velocity_variance -= covariance * covariance / total;
  covariance *= variance / total;
  place_variance *= variance / total;
}

void KalmanFilter::observe_velocity(Vector seen, double variance) {
  const double total = velocity_variance + variance;
  const Vector innovation = seen - velocity;
  place += covariance / total * innovation;
  velocity += velocity_variance / total * innovation;
  place_variance -= covariance * covariance / total;
  covariance *= variance / total;
  velocity_variance *= variance / total;
}

}  // namespace haarvest
