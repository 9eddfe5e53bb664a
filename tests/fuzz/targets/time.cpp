#include "formats/cursor.h"
#include "fuzz.h"
#include "time/iso_time.h"
#include "time/read_time.h"
#include "time/span.h"
#include "time/usual_time.h"

namespace tensornest::fuzz {
namespace {

void require_sound(const std::optional<ClockTime>& time) {
  if (!time) return;
  require(time->seconds >= 0 && time->seconds <= kSecondsPerDay, "the seconds lie within a day");
  require(time->nanoseconds < kNanosecondsPerSecond, "the fraction is less than a second");
  for (const int64_t tick : {int64_t{1}, int64_t{kNanosecondsPerSecond}}) {
    const std::optional<int64_t> ticks = time->ticks(0, tick);
    require(!ticks || ClockTime::of_ticks(*ticks, tick).ticks(0, tick) == ticks,
            "a time's ticks read back");
  }
}

}  // namespace

// A declared type, a text, a format for that text, and a unit.
void fuzz_time(Input in) {
  using enum TimeType::Kind;
  using enum TimeType::Unit;
  const auto type = in.pick<TimeType>({{kTimestamp, kMicrosecond, "+05:30"},
                                       {kTimestamp, kNanosecond, ""},
                                       {kTimestamp, kSecond, "UTC"},
                                       {kDate, kDay, ""},
                                       {kTime, kMillisecond, ""},
                                       {kDuration, kNanosecond, ""}});
  const Tensor text = tensor_of(in.piece());
  const Tensor format = tensor_of(in.piece());
  const Tensor unit = tensor_of(in.rest());

  const std::optional<ClockTime> time = read_time(view_of(text));
  require_sound(time);
  ClockTime usual;
  require(!read_usual_time(view_of(text), usual) || usual == time,
          "the quick reader gives what the plain one does");
  (void)read_iso_time(view_of(text), type);

  attempt([&] {
    check_time_format(view_of(format));
    require_sound(read_time(view_of(text), view_of(format)));
    return std::string();
  });
  attempt([&] {
    const TimeSpan span = TimeSpan::parse(view_of(unit));
    require((span.nanoseconds > 0) != (span.months > 0), "a span has just one count");
    return std::string();
  });
}

}  // namespace tensornest::fuzz
