// The names that format 1 gives to each field, listed once for both reading and writing. A name may
// be added, but never changed or reused.
#pragma once

#include <gpuhost/support/results_file.hpp>

namespace gpuhost::format_1 {

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

using Names = std::vector<std::string>;

// In the order of each enumeration.
inline Names names(Status) { return {"ok", "wrong", "fault", "timeout", "skipped"}; }
inline Names names(VariantKind) { return {"baseline", "teaching", "tuned", "peer", "limit"}; }
inline Names names(Arithmetic) { return {"unspecified", "fp32", "fp64", "fp16", "tensor"}; }
inline Names names(Technique::State) { return {"unchecked", "met", "missed"}; }
inline Names names(Chart::Kind) { return {"lines", "bars"}; }
inline Names names(Section::Rank) { return {"main", "footnote", "detail"}; }
inline Names names(const Section::Block&) { return {"paragraph", "list", "table", "chart"}; }

void fields(auto& field, Is<DeviceInfo> auto& device) {
  field("backend", device.backend);
  field("name", device.name);
  field("index", device.index);
  field("emulated", device.emulated);
  field("driver", device.driver);
  field("toolkit", device.toolkit);
  field("compute_capability", device.compute_capability);
  field("multiprocessors", device.multiprocessors);
  field("cores_per_multiprocessor", device.cores_per_multiprocessor);
  field("clock_hz", device.clock_hz);
  field("memory_bytes", device.memory_bytes);
  field("free_bytes", device.free_bytes);
  field("l2_bytes", device.l2_bytes);
  field("peak_bytes_per_second", device.peak_bytes_per_second);
  field("load_latency_cycles", device.load_latency_cycles);
  field("max_threads_per_block", device.max_threads_per_block);
  field("max_threads_per_multiprocessor", device.max_threads_per_multiprocessor);
  field("max_blocks_per_multiprocessor", device.max_blocks_per_multiprocessor);
  field("registers_per_multiprocessor", device.registers_per_multiprocessor);
  field("shared_bytes_per_block", device.shared_bytes_per_block);
  field("shared_bytes_per_multiprocessor", device.shared_bytes_per_multiprocessor);
  field("reserved_shared_bytes_per_block", device.reserved_shared_bytes_per_block);
  field.if_set("estimated_for", device.estimated_for);
}

void fields(auto& field, Is<SourceText> auto& source) {
  field("file", source.file);
  field("first_line", source.first_line);
  field("lines", source.lines);
}

void fields(auto& field, Is<SearchOutcome> auto& search) {
  field("variant", search.variant);
  field("problem", search.problem);
  field("combinations", search.combinations);
  field("starts_from_defaults", search.starts_from_defaults);
  field("finished", search.is_finished);
  field.if_set("best", search.best);
  field.if_set("command", search.command);
  field("importance", search.importance);
}

void fields(auto& field, Is<SearchInfo> auto& info) {
  field("most_trials", info.most_trials);
  field("objective", info.objective);
  field("maximizes", info.maximizes);
  field("searches", info.searches);
}

void fields(auto& field, Is<SearchTrial> auto& trial) {
  field("search", trial.search);
  field("number", trial.number);
  field.if_set("value", trial.value);
  field.if_set("values_again", trial.values_again);
  field.if_set("fastest", trial.is_fastest);
  field.if_set("set_aside", trial.is_set_aside);
  field.if_set("chosen", trial.chosen);
}

void fields(auto& field, Is<RunInfo> auto& run) {
  field("gpuhost_version", run.gpuhost_version);
  field("plugin", run.plugin);
  field("summary", run.summary);
  field("command", run.command);
  field("started", run.started);
  field("seed", run.seed);
  field("memory", run.memory);
  field("cache", run.cache);
  field("timing_method", run.timing_method);
  field("checked", run.checked);
  field("device", run.device);
  field("processor", run.processor);
  field("cycle_counter", run.cycle_counter);
  field("cycle_counter_hz", run.cycle_counter_hz);
  field("learner_files", run.learner_files);
  field("why_no_loop_figures", run.why_no_loop_figures);
  field("sweep", run.sweep);
  field("sweep_cases", run.sweep_cases);
  field("shard", run.shard);
  field("shards", run.shards);
  field("partial", run.partial);
  field.if_set("plugin_code", run.plugin_code);
  field.if_set("learner_code", run.learner_code);
  field.if_set("orders", run.orders);
  field.if_set("checked_unoptimised", run.checked_unoptimised);
  field.if_set("not_checked", run.not_checked);
  field.if_set("explained", run.explained);
  field.if_set("sources", run.sources);
  field.if_set("compiler_flags", run.compiler_flags);
  field.if_set("macros", run.macros);
  field.if_set("search", run.search);
}

void fields(auto& field, Is<Timing> auto& timing) {
  field.required("median", timing.median);
  field("low", timing.low);
  field("high", timing.high);
  field("samples", timing.samples);
}

void fields(auto& field, Is<LoopPrediction> auto& prediction) {
  field("latency", prediction.latency);
  field("warps_for_cores", prediction.warps_for_cores);
  field("warps_for_bandwidth", prediction.warps_for_bandwidth);
}

void fields(auto& field, Is<LoopFigures> auto& loop) {
  field("first", loop.first);
  field("last", loop.last);
  field("main", loop.main);
  field("instructions", loop.instructions);
  field("loads", loop.loads);
  field("bytes", loop.bytes);
  field("fermi", loop.fermi);
  field("device", loop.device);
}

void fields(auto& field, Is<Counts> auto& counts) {
  for (const detail::CountField& count : detail::count_fields()) {
    field(count.name, counts.*count.member);
  }
}

void fields(auto& field, Is<LineCounts> auto& line) {
  field("file", line.file);
  field("line", line.line);
  field("estimated_seconds", line.seconds);
  field("counts", line.counts);
}

void fields(auto& field, Is<WarpRequest> auto& request) {
  field.if_set("array", request.array);
  field("is_store", request.is_store);
  field("bytes", request.bytes);
  field("offsets", request.offsets);
}

void fields(auto& field, Is<Waste> auto& waste) {
  field("kind", waste.kind);
  field("file", waste.file);
  field("line", waste.line);
  field("seconds", waste.seconds);
  field.if_set("request", waste.request);
}

void fields(auto& field, Is<Estimate> auto& estimate) {
  field("seconds", estimate.seconds);
  field("limits", estimate.limits);
  field("data_bytes", estimate.data_bytes);
  field("data_seconds", estimate.data_seconds);
  field("dram_bytes", estimate.dram_bytes);
  field("peak_flops_per_second", estimate.peak_flops_per_second);
  field("knee_warps", estimate.knee_warps);
  field.if_set("wastes", estimate.wastes);
}

void fields(auto& field, Is<Technique> auto& technique) {
  field("name", technique.name);
  field("state", technique.state);
}

void fields(auto& field, Is<KernelRecord> auto& kernel) {
  field("name", kernel.name);
  field.if_set("symbol", kernel.symbol);
  field("launches", kernel.launches);
  field.if_set("seconds", kernel.seconds);
  field("grid", kernel.grid);
  field("block", kernel.block);
  field("registers", kernel.registers);
  field("shared_bytes", kernel.shared_bytes);
  field("local_bytes", kernel.local_bytes);
  field.if_set("loops", kernel.loops);
  field.if_set("spilled_bytes", kernel.spilled_bytes);
  field.if_set("bound", kernel.bound);
  field.if_set("counts", kernel.counts);
  field.if_set("counted_share", kernel.counted_share);
  field.if_set("why_not_counted", kernel.why_not_counted);
  field.if_set("estimate", kernel.estimate);
  field.if_set("lines", kernel.lines);
}

void fields(auto& field, Is<Finding> auto& finding) {
  field("kind", finding.kind);
  field("message", finding.message);
  field("count", finding.count);
  field("is_failure", finding.is_failure);
}

void fields(auto& field, Is<CaseResult> auto& result) {
  field("index", result.index);
  field.required("plugin", result.plugin);
  field.required("variant", result.variant);
  field("kind", result.kind);
  field("backend", result.backend);
  field("device", result.device);
  field("on_host", result.on_host);
  field("emulated", result.emulated);
  field.if_set("estimated", result.estimated);
  field.parameters(result.problem, result.launch);
  field.required("status", result.status);
  field("message", result.message);
  field("notes", result.notes);
  field("findings", result.findings);
  field.if_set("seconds", result.seconds);
  field("bytes", result.bytes);
  field.if_set("flops", result.flops);
  field.if_set("arithmetic", result.arithmetic);
  field.if_set("host_seconds", result.host_seconds);
  field.if_set("host_cycles", result.host_cycles);
  field.if_set("upload_seconds", result.upload_seconds);
  field.if_set("download_seconds", result.download_seconds);
  field.if_set("first_run_seconds", result.first_run_seconds);
  field("metrics", result.metrics);
  field.if_set("techniques", result.techniques);
  field.if_set("trial", result.trial);
  field("kernels", result.kernels);
}

void fields(auto& field, Is<Paragraph> auto& paragraph) {
  field("text", paragraph.text);
  field.if_set("code", paragraph.is_code);
  field.if_set("answer", paragraph.is_answer);
}

void fields(auto& field, Is<List> auto& list) {
  field("items", list.items);
  field("numbered", list.numbered);
  field.if_set("answer", list.is_answer);
}

void fields(auto& field, Is<Table> auto& table) {
  field("caption", table.caption);
  field("header", table.header);
  field("rows", table.rows);
}

void fields(auto& field, Is<Axis> auto& axis) {
  field("label", axis.label);
  field("unit", axis.unit);
  field("logarithmic", axis.logarithmic);
}

void fields(auto& field, Is<Point> auto& point) {
  field("x", point.x);
  field("y", point.y);
  field.if_set("low", point.low);
  field.if_set("high", point.high);
}

void fields(auto& field, Is<Series> auto& series) {
  field("name", series.name);
  field("points", series.points);
}

void fields(auto& field, Is<Level> auto& level) {
  field("name", level.name);
  field("y", level.y);
}

void fields(auto& field, Is<Chart> auto& chart) {
  field("kind", chart.kind);
  field("title", chart.title);
  field("x", chart.x);
  field("y", chart.y);
  field("categories", chart.categories);
  field("series", chart.series);
  field("levels", chart.levels);
}

void fields(auto& field, Is<Section> auto& section) {
  field("heading", section.heading);
  field("rank", section.rank);
  field("blocks", section.blocks);
}

void fields(auto& field, Is<Document> auto& document) {
  field("title", document.title);
  field("sections", document.sections);
}

void fields(auto& field, Is<Results> auto& results) {
  field("run", results.run);
  field("report", results.document);
  field.required("results", results.cases);
}

}  // namespace gpuhost::format_1
