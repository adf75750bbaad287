#pragma once

#include "host/verify/guarded_buffer.hpp"

#include <map>

namespace gpuhost {

// The Verdict of one case, over all of its runs. It also watches what the plugin reads, and judges
// the judging: a `verify` that would pass anything fails.
class Judge : public Trial {
 public:
  // `copies_are_dear` lets equal checksums stand in for a comparison.
  Judge(const Launch& launch, const Buffers& buffers, CaseResult& result, bool copies_are_dear);
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;
  virtual ~Judge();

  // A round is the judgement of one run.
  void begin_round();
  void end_round();

  // After a round of `verify`, which must have looked at every result.
  void require_coverage();

  // After the last round.
  void require_substance();

  // Fails if a run wrote outside a buffer or into an input. That is the cause of whatever else is
  // wrong, so it is named first.
  void check_surroundings();

  bool failed() const { return !failure_.empty(); }
  const std::string& failure() const { return failure_; }

  // Whether the last round could not tell an unwritten element from a right one.
  bool needs_other_poison() const { return needs_other_poison_; }

  // Of all that the last round could have depended on; nothing if it looked at no buffer.
  std::optional<std::uint64_t> fingerprint() const;
  bool looked_at(const GuardedBuffer& buffer) const { return sights_.contains(&buffer); }

  const Launch& launch() const override { return launch_; }
  bool expect_close(const std::string& name, double got, double expected,
                    Tolerance tolerance) override;
  bool expect(bool holds, const std::string& message) override;
  void explain(const std::string& context) override;
  void metric(const std::string& name, double value) override;
  void note(const std::string& text) override;

 protected:
  bool compare(detail::Storage& got, const detail::HostArray& expected,
               const Tolerance* tolerance) override;
  bool compare(detail::Storage& got, detail::Storage& expected,
               const Tolerance* tolerance) override;

 private:
  // What a round saw of one buffer.
  struct Sight {
    bool judged = false;  // a comparison has the last word, as it knows where NaN is expected
    IndexSpread unwritten;
    IndexSpread not_finite;
    std::vector<std::size_t> suspects;  // integers that equal the poison, maybe rightly
    std::uint64_t poison = 0;
  };

  bool compare(GuardedBuffer& got, const Elements& expected, const Tolerance* tolerance);
  void watch(const GuardedBuffer& buffer, const std::byte* values, std::size_t first,
             std::size_t count);
  std::string complaint_about(const GuardedBuffer& buffer, Sight& sight);

  const Launch& launch_;
  const Buffers& buffers_;
  CaseResult& result_;
  bool copies_are_dear_;
  std::string failure_;
  std::map<const GuardedBuffer*, Sight> sights_;
  std::map<const GuardedBuffer*, Sight> earlier_sights_;
  bool needs_other_poison_ = false;
  std::size_t expectations_ = 0;  // in this round
  bool has_substance_ = false;    // some expectation could have failed
  std::string too_wide_;
  std::size_t earlier_notes_ = 0;
};

}  // namespace gpuhost
