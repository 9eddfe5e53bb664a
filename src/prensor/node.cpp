#include "prensor/node.h"

#include <algorithm>
#include <memory>

#include "base/limits.h"
#include "prensor/index_tensors.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

// How a parent's children are numbered: null elements count for users, but own nothing.
struct ParentElements {
  Partition present;
  uint32_t depth = 1;
};

class NodeImporter {
 public:
  explicit NodeImporter(std::span<const std::pair<Path, Node>> nodes) {
    if (nodes.size() > kMaxFields) {
      fail(Code::kResourceExhausted, "{} fields are past the limit of {}", nodes.size(),
           kMaxFields);
    }
    for (const auto& [path, node] : nodes) {
      if (path.empty()) fail(Code::kInvalidArgument, "the root needs no node; give only its size");
      if (!entries_.try_emplace(path, Entry{.node = &node}).second) {
        fail(Code::kInvalidArgument, "{} is given twice", path_to_text(path));
      }
    }
    entries_.try_emplace(Path());
    for (const auto& [path, node] : nodes) {
      const Path parent_path(path.begin(), path.end() - 1);
      const auto parent = entries_.find(parent_path);
      if (parent == entries_.end() ||
          (parent->second.node != nullptr && parent->second.node->values)) {
        fail(Code::kInvalidArgument, "{} needs a node without values at {}", path_to_text(path),
             path_to_text(parent_path));
      }
      parent->second.children.push_back(&path);
    }
  }

  Fields fields_of(const Path& path, const ParentElements& parent) const {
    std::vector<Fields::Entry> fields;
    for (const Path* child : entries_.at(path).children) {
      fields.push_back({child->back(), std::make_shared<Column>(column_at(*child, parent))});
    }
    return Fields(std::move(fields));
  }

 private:
  struct Entry {
    const Node* node = nullptr;
    std::vector<const Path*> children;
  };

  Column column_at(const Path& path, const ParentElements& parent) const {
    const Node& node = *entries_.at(path).node;
    const std::string name = path_to_text(path);
    Column column = structure_of(node, name, parent.present);
    const uint32_t depth = parent.depth + checked_size(column.lists.size()) + (node.values ? 0 : 1);
    if (depth > kMaxNesting) {
      fail(Code::kResourceExhausted, "{} nests past the limit of {} levels", name, kMaxNesting);
    }

    const Partition elements =
        column.repeated() ? column.present : Partition::identity(column.present.size());
    if (node.values) {
      expect_vector(*node.values, elements.parent_count(), name + ": values");
      column.kind = Column::Kind::kLeaf;
      column.values =
          elements.is_identity() ? *node.values : take_rows(*node.values, elements.parents());
    } else {
      column.kind = Column::Kind::kObject;
      column.fields = fields_of(path, {elements, depth});
    }
    return column;
  }

  static Column structure_of(const Node& node, const std::string& name, const Partition& parents) {
    const Buffer<uint32_t> owners = owners_of(node, name, parents);
    Column column;
    if (!node.repeated) {
      if (node.valid || !node.inner_splits.empty()) {
        fail(Code::kInvalidArgument, "{}: only a repeated node has valid or innerSplits", name);
      }
      column.present = Partition::from_present(owners, parents.size());
      return column;
    }
    column.lists.push_back(Partition::from_parents(owners, parents.size()));
    for (const Tensor& splits : node.inner_splits) {
      column.lists.push_back(
          partition_from_splits(splits, column.lists.back().size(),
                                interpolate("{}: innerSplits[{}]", name, column.lists.size() - 1)));
    }
    const uint32_t count = column.lists.back().size();
    column.present = Partition::identity(count);
    if (node.valid) {
      expect_vector(*node.valid, count, name + ": valid");
      Buffer<uint32_t> valid;
      for (uint32_t i = 0; i < count; ++i) {
        if (node.valid->bytes()[i] != 0) valid.push_back(i);
      }
      column.present = Partition::from_present(valid, count);
    }
    return column;
  }

  // `parent_index`, checked, and renumbered to leave out null parents.
  static Buffer<uint32_t> owners_of(const Node& node, const std::string& name,
                                    const Partition& parents) {
    expect_vector(node.parent_index, node.parent_index.size(), name + ": parentIndex");
    const std::span<const int64_t> index = node.parent_index.values<int64_t>();
    Buffer<uint32_t> owners(index.size());
    for (size_t i = 0; i < index.size(); ++i) {
      const auto refuse = [&](const std::string& why) {
        fail(Code::kInvalidArgument, "{}: parentIndex[{}] is {}, {}", name, i, index[i], why);
      };
      if (index[i] < 0 || index[i] >= parents.parent_count()) {
        refuse(interpolate("but the parent has {} elements", parents.parent_count()));
      }
      if (i > 0 && index[i] < index[i - 1])
        refuse(interpolate("after {}; it must be sorted", index[i - 1]));
      if (i > 0 && index[i] == index[i - 1] && !node.repeated) {
        refuse("a second time, but the node is not repeated");
      }
      const auto parent = static_cast<uint32_t>(index[i]);
      owners[i] = parents.start(parent);
      if (owners[i] == parents.start(parent + 1)) refuse("which is a null element");
    }
    return owners;
  }

  std::map<Path, Entry> entries_;
};

}  // namespace

Node node_at(const Prensor& prensor, const Path& path) {
  const std::vector<const Column*> columns = prensor.columns_along(path);
  const Column& column = *columns.back();

  Partition outermost = column.outermost();
  if (columns.size() > 1 && columns.end()[-2]->repeated()) {
    outermost = columns.end()[-2]->present.then(outermost);
  }
  Node node{.parent_index = parent_index_of(outermost),
            .repeated = column.repeated(),
            .values = column.values};
  if (column.kind == Column::Kind::kUnknown) node.values = Tensor(DType::kFloat32, {0});
  for (size_t i = 1; i < column.lists.size(); ++i) {
    node.inner_splits.push_back(splits_of(column.lists[i]));
  }

  if (column.repeated() && column.present.size() < column.present.parent_count()) {
    Buffer<uint32_t> rows(column.present.parent_count(), kNoRow);
    node.valid = Tensor::zeros(DType::kBool, {column.present.parent_count()});
    uint32_t row = 0;
    for (const uint32_t element : column.present.parents()) {
      rows[element] = row++;
      node.valid->mutable_values<bool>()[element] = true;
    }
    if (node.values) node.values = take_rows(*node.values, rows);
  }
  return node;
}

Prensor prensor_from_nodes(uint32_t size, std::span<const std::pair<Path, Node>> nodes) {
  return {size, NodeImporter(nodes).fields_of({}, {.present = Partition::identity(size)})};
}

}  // namespace tensornest
