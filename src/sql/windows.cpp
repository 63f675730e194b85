// What follows OVER.

#include "base/error.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

FrameBound read_frame_bound(Cursor& in) {
  if (in.accept("CURRENT")) {
    in.expect("ROW");
    return {FrameEdge::kCurrentRow};
  }
  std::optional<Expr> distance;
  if (!in.accept("UNBOUNDED")) {
    distance = read_arithmetic(in);
  }
  if (in.accept("PRECEDING")) {
    return {distance ? FrameEdge::kPreceding : FrameEdge::kUnboundedPreceding, distance};
  }
  in.expect("FOLLOWING");
  return {distance ? FrameEdge::kFollowing : FrameEdge::kUnboundedFollowing, distance};
}

std::optional<Frame> accept_frame(Cursor& in) {
  if (!in.at("ROWS") && !in.at("RANGE")) {
    return std::nullopt;
  }
  const Token unit = in.take();
  Frame frame{.unit = unit.is("ROWS") ? FrameUnit::kRows : FrameUnit::kRange};
  const bool has_end = in.accept("BETWEEN");
  frame.start = read_frame_bound(in);
  if (has_end) {
    in.expect("AND");
    frame.end = read_frame_bound(in);
  }
  if (frame.start.edge > frame.end.edge || frame.start.edge == FrameEdge::kUnboundedFollowing ||
      frame.end.edge == FrameEdge::kUnboundedPreceding) {
    fail_at(unit.position, ErrorCode::kSyntax,
            "this frame ends before it starts; write it as BETWEEN 6 PRECEDING AND CURRENT ROW");
  }
  return frame;
}

}  // namespace

Window read_window(Cursor& in) {
  Window window;
  if (!in.accept("(")) {
    window.base = in.take_name("a window");
    return window;
  }
  if (!in.at("PARTITION") && !in.at("ROWS") && !in.at("RANGE") && in.at_name() &&
      !in.next_token().is("BY")) {
    window.base = in.take_name("a window");
  }
  if (in.accept("PARTITION")) {
    in.expect("BY");
    window.partition_by = read_expressions(in);
  }
  if (in.accept("ORDER")) {
    window.order_by = read_order_by(in);
  }
  window.frame = accept_frame(in);
  in.expect(")");
  return window;
}

}  // namespace hermod::sql
