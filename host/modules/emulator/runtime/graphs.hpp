// CUDA's graphs, as a program builds and edits them. plans.hpp has the form that runs.
//
// All of it is under `lock_state`.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "host/modules/emulator/runtime/state.hpp"
#include "host/modules/emulator/runtime/work.hpp"

namespace gpuhost::emulator {

using Graph = CUgraph_st;
using Node = CUgraphNode_st;

struct Edge {
  Node* node;  // the other end
  cudaGraphEdgeData data{};
};

// What a conditional node tests, and a kernel sets.
struct Condition {
  cudaGraphConditionalHandle handle = next_id();
  unsigned default_value = 0;
  bool takes_default = false;  // at each launch of the graph
  bool has_node = false;
  std::atomic<unsigned> value = 0;
};

}  // namespace gpuhost::emulator

// Something of the program's that graphs keep alive.
struct CUuserObject_st : gpuhost::emulator::Listed<CUuserObject_st>,
                         std::enable_shared_from_this<CUuserObject_st> {
  static constexpr const char* stale_cause = "the user object was not created, or was released";

  cudaHostNodeParams destructor{};
  std::vector<std::shared_ptr<CUuserObject_st>> program_references;

  ~CUuserObject_st() { destructor.fn(destructor.userData); }
};

struct CUgraphNode_st : gpuhost::emulator::Listed<CUgraphNode_st> {
  static constexpr const char* stale_cause = "the node was not created, or was destroyed before";

  std::uint64_t id = gpuhost::emulator::next_id();
  std::uint64_t cloned_from = 0;  // an id
  cudaGraph_t graph = nullptr;
  gpuhost::emulator::Work work;
  std::vector<gpuhost::emulator::Edge> dependencies;
  std::vector<cudaGraph_t> bodies;  // which it owns: a child graph, or those of a conditional node

  void adopt(cudaGraph_t body);
  ~CUgraphNode_st();
};

struct CUgraph_st : gpuhost::emulator::Listed<CUgraph_st> {
  static constexpr const char* stale_cause = "the graph was not created, or was destroyed before";

  std::vector<std::unique_ptr<CUgraphNode_st>> nodes;  // in the order in which they were added
  std::vector<std::shared_ptr<gpuhost::emulator::Condition>> conditions;
  std::vector<std::shared_ptr<CUuserObject_st>> user_objects;  // one for each reference
  bool is_body = false;                                        // a node owns it
  bool is_being_captured = false;
  std::weak_ptr<CUgraphExec_st> instance;  // the latest

  // `edges` is null, or has one for each dependency.
  CUgraphNode_st& add(gpuhost::emulator::Work work, std::span<const cudaGraphNode_t> dependencies,
                      const cudaGraphEdgeData* edges = nullptr);
  void remove(CUgraphNode_st& node);

  // It refuses a node of another graph.
  CUgraphNode_st& own(cudaGraphNode_t node) const;

  // CUDA copies no graph that has memory nodes or conditional ones, and `clone` refuses it.
  bool can_be_copied() const;
  std::unique_ptr<CUgraph_st> clone() const;
};

namespace gpuhost::emulator {

cudaGraphNodeType type_of(const Work& work);

cudaGraphConditionalHandle add_condition(Graph& graph, unsigned default_value, bool takes_default);

// Null if there is none.
std::shared_ptr<Condition> find_condition(cudaGraphConditionalHandle handle);

// For a kernel's cudaGraphSetConditional. False if there is no such handle.
bool set_condition(std::uint64_t handle, unsigned value);
inline constexpr const char* no_such_condition =
    "cudaGraphSetConditional is given no handle of a graph";

}  // namespace gpuhost::emulator
